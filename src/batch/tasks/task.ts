import { resolve } from "node:path";
import { Refusal } from "../refusal.ts";

/** Each state's letter in the `.ctllog`. */
export const LETTERS = {
  pending: "P",
  running: "R",
  completed: "C",
  failed: "F",
  defaulted: "D",
  skipped: "N",
  aborted: "A",
} as const;

export type TaskState = keyof typeof LETTERS;

const STATES = new Map<string, TaskState>(
  Object.entries(LETTERS).map(([state, letter]) => [letter, state as TaskState]),
);
export const stateOfLetter = (letter: string) => STATES.get(letter.trim().toUpperCase());

export interface Task {
  id: number;
  name: string;
  /** The file and line that define it. */
  where: string;
  parents: number[];
  /** Total tries. A task with none never runs. */
  attempts: number;
  retryWaitMs: number;
  timeoutMs?: number | undefined;
  module: string;
  worker: string;
  arguments: string[];
  /** Absolute. Without one, the output is discarded. */
  logfile: string | undefined;
  state: TaskState;
  elapsedMs: number;
  /** Why its last attempt failed, as a phrase that follows its name. */
  failure?: string | undefined;
}

export const SHELL_WORKER = { module: "pyrunner", worker: "ShellWorker" };

export const isShellTask = ({ module, worker }: Task) =>
  worker === SHELL_WORKER.worker && /^pyrunner(\.worker(\.shellworker)?)?$/.test(module);

export const isScriptFile = (module: string) => /\.[cm]?[jt]s$/.test(module);

/** Needs no run: it has had one, or is to have none. */
export const isSettled = ({ state }: Task) => state === "completed" || state === "skipped";

export const labelOf = ({ id, name }: Pick<Task, "id" | "name">) => `task ${id} (${name})`;

/** What a process file is read against. */
export interface Surroundings {
  cwd: string;
  /** Undefined leaves each `$ENV{}` as written, for a look at a graph whose profile has not been sourced. */
  env: Readonly<Record<string, string | undefined>> | undefined;
}

export function expandVariables(text: string, { env }: Surroundings, where: string): string {
  if (!env || !text.includes("$ENV{")) return text;
  return text.replace(/\$ENV\{([^{}]*)(\}?)/g, (_, written: string, closed) => {
    if (!closed) throw new Refusal(where, "a `$ENV{` is never closed", "Write `$ENV{NAME}`");
    const name = written.trim();
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (value !== undefined) return value;
    throw new Refusal(
      where,
      `\`$ENV{${name}}\` is not set`,
      "Export it in the profile, or use --env",
      "lookup",
    );
  });
}

export const logPath = (written: string | undefined, { cwd }: Surroundings) =>
  written ? resolve(cwd, written) : undefined;

/** The checks that hold whichever format a task came in. */
export function checkedTask(task: Task): Task {
  const { where, name, module, worker } = task;
  if (!name) throw new Refusal(where, "the task has no name", "Give it one");
  if (/\p{Cc}/u.test(name.replaceAll("\t", "")))
    throw new Refusal(where, "the task's name holds a control character", "Remove it");
  if (isShellTask(task)) {
    if (!task.arguments[0]?.trim())
      throw new Refusal(where, `${labelOf(task)} has no command`, "Give it one");
  } else if (!worker || !(isScriptFile(module) || /^(?:[\p{L}\d_.-]|\$ENV\{\w+\})+$/u.test(module))) {
    const fix = "Name a module and a class in it, or begin a list of commands with the line `#SHELL`";
    throw new Refusal(where, `${labelOf(task)} does not name a module and a worker`, fix);
  }
  return task;
}
