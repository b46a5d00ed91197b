import { libc } from "./libc.ts";
import { isLinux } from "./platform.ts";
import { LONGEST_TIMER_MS } from "./wait.ts";

export type Ending = { type: "exited"; code: number } | { type: "signalled"; signal: string; number: number };

const WNOHANG = 1;
const PR_SET_CHILD_SUBREAPER = 36;

const waiting = new Map<number, (ending: Ending) => void>();
const statusOut = new Int32Array(1);
let reapsOrphans = false;
/** A signal listener does not keep Node running, so this does while there is a child to wait for. */
let keepAlive: NodeJS.Timeout | undefined;

function decode(status: number): Ending {
  const number = status & 0x7f;
  if (number === 0) return { type: "exited", code: (status >> 8) & 0xff };
  const { signals } = process.getBuiltinModule("node:os").constants;
  const name = Object.entries(signals).find(([, value]) => value === number)?.[0];
  return { type: "signalled", signal: name ?? `SIG${number}`, number };
}

function collect(which: number): boolean {
  const pid = libc.waitpid(which, statusOut, WNOHANG);
  if (pid <= 0) return false;
  waiting.get(pid)?.(decode(statusOut[0]!));
  waiting.delete(pid);
  return true;
}

function reap(): void {
  if (reapsOrphans) while (collect(-1));
  else for (const pid of waiting.keys()) collect(pid);
  if (waiting.size === 0) keepAlive?.unref();
}

function listen(): NodeJS.Timeout {
  if (!keepAlive) process.on("SIGCHLD", reap);
  return (keepAlive ??= setInterval(reap, LONGEST_TIMER_MS).unref());
}

/** Listens before `start` runs, as a child can end before that call returns. */
export function watchChild(start: () => number): { pid: number; ended: Promise<Ending> } {
  const timer = listen();
  const pid = start();
  timer.ref();
  return { pid, ended: new Promise((resolve) => waiting.set(pid, resolve)) };
}

/** True for a process that this one started itself, and has not yet seen end. */
export const isOwnChild = (pid: number) => waiting.has(pid);

/**
 * Makes every orphaned descendant a child of this process, so that none can slip out of the tree.
 * From then on any child is reaped here, so child_process's asynchronous calls would never finish.
 */
export function adoptOrphans(): void {
  if (!isLinux || reapsOrphans) return;
  libc.prctl(PR_SET_CHILD_SUBREAPER, 1n, 0n, 0n, 0n);
  reapsOrphans = true;
  listen();
}
