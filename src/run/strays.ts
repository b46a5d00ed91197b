// Finding and ending the processes of a run, wherever they have got to.
import { statOf } from "../os/files.ts";
import {
  isAlive,
  type ProcessId,
  type ProcessInfo,
  type ProcessTable,
  processTable,
  sendSignal,
  variableOf,
} from "../os/processes.ts";
import { treeOf } from "../os/tree.ts";
import { elapsed, pollUntil } from "../os/wait.ts";

/** Every child carries `OWNER/TAG` here, after the marks of any foreground ctl above it. */
export const MARK = "CTL_MARK";

export const marksOf = (pid: number) => variableOf(pid, MARK)?.split(" ");

/** Processes of this user that carry a mark which `matches`. Reads every process, so it is for recovery only. */
export function findMarked(table: ProcessTable, matches: (mark: string) => boolean): number[] {
  const isOurs = (pid: number) => pid !== process.pid && statOf(`/proc/${pid}`)?.uid === process.getuid?.();
  return table.pids().filter((pid) => marksOf(pid)?.some(matches) && isOurs(pid));
}

/**
 * Sends TERM to all that `find` gives, KILL from `killAt` on, and returns only when it gives none.
 * `alreadyTold` spares a process a second TERM, which many programs take as an order to drop everything.
 */
export async function endAll(
  find: () => Promise<ProcessInfo[]>,
  killAt: number,
  alreadyTold: (info: ProcessInfo) => boolean = () => false,
): Promise<void> {
  const told = new Set<string>();
  await pollUntil(async () => {
    const members = await find();
    for (const info of members) {
      const key = `${info.pid} ${info.start}`;
      if (elapsed() >= killAt) sendSignal(info.pid, "SIGKILL");
      else if (!told.has(key) && !alreadyTold(info)) {
        sendSignal(info.pid, "SIGTERM");
        sendSignal(info.pid, "SIGCONT");
      }
      told.add(key);
    }
    return members.length === 0;
  });
}

/**
 * A finder for processes that are not below this one, because the ctl that started them was killed.
 * It remembers what it has seen, as a member may lose its parent between two looks.
 */
export function strayFinder(matches: (mark: string) => boolean, recorded: readonly ProcessId[] = []) {
  const seen = new Map(recorded.filter(isAlive).map(({ pid, start }) => [pid, start]));
  return async ({ thorough = true } = {}): Promise<ProcessInfo[]> => {
    const table = await processTable();
    for (const [pid, start] of seen) if (table.get(pid)?.start !== start) seen.delete(pid);
    const roots = [...seen.keys()];
    if (thorough) {
      // A session or group whose leader is ours is ours, though its members may have cleared their marks.
      const marked = findMarked(table, matches);
      const leaders = new Set([...roots, ...marked]);
      const isLed = (info: ProcessInfo | undefined) =>
        info && (leaders.has(info.session) || leaders.has(info.group));
      roots.push(...marked, ...table.pids().filter((pid) => isLed(table.get(pid))));
    }
    const members = treeOf(table, roots).filter(({ pid }) => pid !== process.pid);
    for (const { pid, start } of members) seen.set(pid, start);
    return members;
  };
}

export const isOwnedBy = (owner: string) => (mark: string) => mark.startsWith(`${owner}/`);

export interface Strays {
  /** Without it, the tag alone decides. */
  owner?: string;
  /** Narrows it to the children whose tag passes. */
  tagged?: (tag: string) => boolean;
  /** Processes that were written down, which may have no mark left. */
  recorded?: readonly ProcessId[] | undefined;
}

/** Ends what a killed ctl left running. */
export async function endStrays(
  { owner, tagged = () => true, recorded }: Strays,
  graceMs: number,
): Promise<void> {
  const matches = (mark: string) =>
    (!owner || isOwnedBy(owner)(mark)) && tagged(mark.slice(mark.indexOf("/") + 1));
  await endAll(strayFinder(matches, recorded), elapsed() + graceMs);
}
