import type { ProcessInfo, ProcessTable } from "./processes.ts";

/** How a detached loop titles itself. A loop that an app started is another app, and no part of its tree. */
export const LOOP_TITLE = "ctl: ";
export const FOREGROUND_TITLE = "ctl --run ";

/** These processes and all their descendants. */
export function treeOf(table: ProcessTable, roots: Iterable<number>): ProcessInfo[] {
  const pids = new Set(roots);
  const members: ProcessInfo[] = [];
  for (const pid of pids) {
    const info = table.get(pid);
    if (!info || info.name.startsWith(LOOP_TITLE)) continue;
    members.push(info);
    for (const child of table.childrenOf(pid)) pids.add(child);
  }
  return members;
}

/** CPU in percent of one core, and resident memory in bytes. */
export function usageOf(members: readonly ProcessInfo[]): { cpu: number; memory: number } {
  const sum = (part: (info: ProcessInfo) => number) => members.reduce((total, info) => total + part(info), 0);
  return { cpu: Math.round(sum((info) => info.cpu()) * 10) / 10, memory: sum((info) => info.memory) };
}
