import { isLinux } from "./platform.ts";
import { type ProcessInfo, readProc, statFields, threadsOf } from "./processes.ts";
import { elapsed, pollUntil } from "./wait.ts";

const QUIET_FOR_MS = 20;
const BUSY_NS = QUIET_FOR_MS * 1e6 * 0.05;
const SAMPLE_EVERY_MS = 3;

function sample(members: readonly ProcessInfo[]) {
  const threads = members.flatMap(({ pid }) => threadsOf(pid).map((thread) => `${pid}/task/${thread}`));
  return {
    pids: members.map(({ pid }) => pid).join(),
    // On a busy machine a thread that waits for a core, or for the disk, uses no time and is still at work.
    working: threads.some((thread) => /[RD]/.test(statFields(readProc(`${thread}/stat`) ?? ") R")[0]!)),
    usedNs: threads.reduce((sum, thread) => sum + Number.parseInt(readProc(`${thread}/schedstat`) ?? "0"), 0),
    at: elapsed(),
  };
}

/** Waits until a tree has finished starting up, as far as can be seen from outside, or for `timeoutMs`. */
export async function untilQuiet(
  members: () => Promise<ProcessInfo[]>,
  timeoutMs: number,
  signal: AbortSignal,
) {
  let since: ReturnType<typeof sample> | undefined;
  const isQuiet = async () => {
    const now = sample(await members());
    if (now.working || !now.pids) since = undefined;
    else if (since?.pids !== now.pids || Math.abs(now.usedNs - since.usedNs) > BUSY_NS) since = now;
    return since && now.at - since.at >= QUIET_FOR_MS;
  };
  await pollUntil(isLinux ? isQuiet : () => false, { timeoutMs, everyMs: SAMPLE_EVERY_MS, signal });
}
