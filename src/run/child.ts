// The one way to run a child: with its output, its time limit and its whole tree.
import { errorCode, reasonOf } from "../errors.ts";
import { nullDevice } from "../os/pipes.ts";
import {
  isAlive,
  type ProcessId,
  type ProcessInfo,
  processTable,
  readProc,
  sendSignal,
  statFields,
} from "../os/processes.ts";
import { adoptOrphans, isOwnChild } from "../os/reaper.ts";
import { type Env, spawn } from "../os/spawn.ts";
import { treeOf } from "../os/tree.ts";
import { after, elapsed, onAbort, pollUntil } from "../os/wait.ts";
import type { Exit } from "./exit.ts";
import { invocationOf } from "./shell.ts";
import { endAll, isOwnedBy, MARK, marksOf, strayFinder } from "./strays.ts";

/** When and how a child is ended. */
export interface Limits {
  timeoutMs?: number | undefined;
  stopSignal?: NodeJS.Signals;
  /** From the stop signal to KILL. */
  stopTimeoutMs: number;
  /** Stops the child when it aborts. */
  signal?: AbortSignal | undefined;
  /** What becomes of the processes left by a child that ends by itself. The default is to end them. */
  leftovers?: "end" | "keep";
}

export interface ChildSpec extends Limits {
  /** A shell line, or an exact argv. */
  command: string | readonly string[];
  /** The argv is a shell's, so the stop signal goes to its process group. */
  shell?: boolean;
  cwd: string;
  /** Encoded once for each object, so share one between children and never change it. */
  env: Env;
  /** Laid over `env`, for what differs from child to child. */
  vars?: Env;
  /** Descriptors. The caller may close its own copies as soon as the call returns. */
  stdin?: number;
  stdout: number;
  stderr?: number;
  /** Become descriptors 3, 4 and so on. */
  extraFds?: readonly number[];
  /** Name the child for `endStrays`, should this process be killed. Neither may hold a space. */
  owner: string;
  tag?: string;
  /** Stay in the caller's session, so that the child can use the terminal. */
  terminal?: boolean;
  /** This is the owner's only lasting child, so an orphan that nothing identifies is its own. */
  claimsOrphans?: boolean;
}

export interface Child {
  /** Undefined if it could not start. */
  readonly pid: number | undefined;
  /** Resolves when the main process has ended. */
  readonly exited: Promise<unknown>;
  /** Resolves when its whole tree is gone too. Never rejects. */
  readonly done: Promise<Exit>;
  stop(): Promise<Exit>;
  members(): Promise<ProcessInfo[]>;
}

interface Running {
  pid: number;
  ended: Promise<Exit>;
  /** The stop signal goes to the process group, and not to the main process alone. */
  group: boolean;
  isRunning(): boolean;
  members(options?: { thorough: boolean }): Promise<ProcessInfo[]>;
}

const ADOPTED_POLL_MS = 200;
let serial = 0;

function supervise({ pid, ended, group, isRunning, members }: Running, limits: Limits): Child {
  const { stopSignal = "SIGTERM", stopTimeoutMs, timeoutMs } = limits;
  let cause: Exit["cause"];
  let killAt: number | undefined;
  const cancels: (() => void)[] = [];

  const killAll = async () => {
    for (const member of await members()) sendSignal(member.pid, "SIGKILL");
  };
  const end = (why: NonNullable<Exit["cause"]>) => {
    if (cause || !isRunning()) return;
    cause = why;
    killAt = elapsed() + stopTimeoutMs;
    sendSignal(group ? -pid : pid, stopSignal);
    sendSignal(group ? -pid : pid, "SIGCONT");
    cancels.push(after(stopTimeoutMs, killAll));
  };

  if (timeoutMs !== undefined) cancels.push(after(timeoutMs, () => end("timeout")));
  cancels.push(onAbort(limits.signal, () => end("stopped")));

  const done = ended.then(async (exit) => {
    for (const cancel of cancels) cancel();
    if (cause || limits.leftovers !== "keep") {
      const groupWasTold = cause !== undefined && group && stopSignal === "SIGTERM";
      const deadline = killAt ?? elapsed() + stopTimeoutMs;
      await endAll(members, deadline, (info) => groupWasTold && info.group === pid);
    }
    return cause ? { ...exit, cause } : exit;
  });
  const stop = () => {
    end("stopped");
    return done;
  };
  return { pid, exited: ended, done, stop, members: () => members({ thorough: false }) };
}

/** The trees of the orphans that have come to this process and that `claims` wants. */
async function orphanTrees(
  claims: (info: ProcessInfo, marks: string[] | undefined) => boolean,
  main?: number,
) {
  const table = await processTable();
  const orphans = table.childrenOf(process.pid).filter((pid) => {
    const info = !isOwnChild(pid) && table.get(pid);
    return info && claims(info, marksOf(pid));
  });
  return treeOf(table, main === undefined ? orphans : [main, ...orphans]);
}

/** All that `owner`'s children have left behind, kept and unidentified orphans included. */
export const orphansOf = (owner: string) => orphanTrees((_, marks) => marks?.some(isOwnedBy(owner)) ?? true);

function unstartable(error: unknown): Child {
  const { path, syscall } = error as NodeJS.ErrnoException;
  const missing = errorCode(error) === "ENOENT" && syscall === "run";
  const reason = missing
    ? `${path}: command not found`
    : `cannot ${syscall} ${path ?? ""}`.trim() + `: ${reasonOf(error)}`;
  const done = Promise.resolve<Exit>({ type: "unstartable", reason, code: missing ? 127 : 126 });
  return { pid: undefined, exited: done, done, stop: () => done, members: async () => [] };
}

let onTerminal: boolean | undefined;

/**
 * A session keeps a child from the terminal. Where there is none, a process group does as well,
 * and saves the kernel a scheduling group: a tenth of the cost of a small task.
 */
const hasTerminal = () => (onTerminal ??= statFields(readProc("self/stat") ?? "")[4] !== "0");

export function startChild(spec: ChildSpec): Child {
  adoptOrphans();
  const { command, cwd, env, stdout } = spec;
  const { plain, ...invocation } =
    typeof command === "string" ? invocationOf(command, env) : { argv: command, plain: !spec.shell };
  const mark = `${spec.owner}/${spec.tag ?? `${process.pid}.${++serial}`}`;
  const above = process.env[MARK];
  let started: ReturnType<typeof spawn>;
  try {
    started = spawn({
      ...invocation,
      cwd,
      env,
      vars: { ...spec.vars, [MARK]: above ? `${above} ${mark}` : mark },
      fds: [spec.stdin ?? nullDevice(), stdout, spec.stderr ?? stdout, ...(spec.extraFds ?? [])],
      leads: spec.terminal ? undefined : spec.claimsOrphans || hasTerminal() ? "session" : "group",
    });
  } catch (error) {
    return unstartable(error);
  }
  const { pid, ended } = started;
  const isRunning = () => isOwnChild(pid);
  const claims = (info: ProcessInfo, marks: string[] | undefined) =>
    info.session === pid ||
    info.group === pid ||
    (marks ? marks.includes(mark) : spec.claimsOrphans === true);
  const members = () => orphanTrees(claims, isRunning() ? pid : undefined);
  return supervise({ pid, ended, group: !plain && !spec.terminal, isRunning, members }, spec);
}

/** Takes over a child of a loop that was killed. It is not this process's child, so it has to be polled. */
export function adoptChild(
  {
    main,
    others,
    owner,
    group,
  }: { main: ProcessId; others: readonly ProcessId[]; owner: string; group: boolean },
  limits: Limits & { tag: string },
): Child {
  const members = strayFinder((mark) => mark === `${owner}/${limits.tag}`, [main, ...others]);
  const isRunning = () => isAlive(main);
  const ended = pollUntil(() => !isRunning(), { everyMs: ADOPTED_POLL_MS }).then((): Exit => ({
    type: "unknown",
  }));
  return supervise({ pid: main.pid, ended, group, isRunning, members }, limits);
}
