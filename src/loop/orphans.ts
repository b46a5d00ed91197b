// What a loop writes down about its processes, and what the next one does with that if it is killed.
import { bootId, isAlive, type ProcessId } from "../os/processes.ts";
import { orphansOf } from "../run/child.ts";
import { endStrays } from "../run/strays.ts";
import { GUARDIAN_TAG } from "./guardian.ts";
import type { Status } from "./status.ts";

/** Those that have come to this loop, and those of `known` that an earlier one left and that still live. */
export async function listOrphans(owner: string, known: () => readonly ProcessId[]): Promise<ProcessId[]> {
  const found = (await orphansOf(owner)).filter(({ parent }) => parent === process.pid);
  const inherited = known().filter((id) => !found.some(({ pid }) => pid === id.pid) && isAlive(id));
  return [...inherited, ...found.map(({ pid, start }) => ({ pid, start, boot: bootId() }))];
}

/** Ends all that a killed loop left, but for a lasting child, which is taken over. */
export function endLeftovers(owner: string, { run, orphans }: Status, graceMs: number): Promise<void> {
  const adopted = isAlive(run?.main) ? run : undefined;
  const tagged = (tag: string) => tag !== adopted?.tag && tag !== GUARDIAN_TAG;
  return endStrays({ owner, tagged, recorded: adopted ? [] : orphans }, graceMs);
}
