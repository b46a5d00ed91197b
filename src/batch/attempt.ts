// One attempt at a task, in a process of its own.
import { join, resolve } from "node:path";
import { asProblem } from "../errors.ts";
import { bundled, pythonFolder } from "../install.ts";
import type { Context } from "../loop/kind.ts";
import { statOf } from "../os/files.ts";
import type { Env } from "../os/spawn.ts";
import { ChildLine } from "../run/child-line.ts";
import { describeExit, exitStatus, succeeded } from "../run/exit.ts";
import { ChildOutput } from "../run/output.ts";
import type { ContextCall, ContextReply, SharedContext } from "./shared-context.ts";
import { TaskLog } from "./task-log.ts";
import { isScriptFile, isShellTask, type Task } from "./tasks/task.ts";

export interface Python {
  program: string;
  /** A driver's import path. */
  path: string[];
}

export interface Workplace {
  context: Context<"batch">;
  shared: SharedContext;
  env: Env;
  workerDir: string | undefined;
  python: Python;
  tagOf(task: Task): string;
}

/** The first line that a worker's host is sent. */
export interface Assignment {
  module: string;
  worker: string;
  argv: string[];
  logfile: string | null;
  path: string[];
  interactive: boolean;
}

export type FromWorker =
  | ContextCall
  | [op: "assignment"]
  | [op: "failed", code: number, why: string, final: boolean];

export type Verdict =
  | { state: "completed" | "aborted" }
  /** `final` rules out a retry. */
  | { state: "failed"; failure: string; exit: number; final: boolean };

export interface Attempt {
  done: Promise<Verdict>;
  stop(): void;
}

/** A module is JavaScript if it is named with its extension, or if such a file is all there is of that name. */
function scriptOf({ module }: Task, { workerDir }: Workplace, cwd: string): string | undefined {
  if (isScriptFile(module)) {
    const places = [workerDir ?? cwd, cwd].map((folder) => resolve(folder, module));
    return places.find(statOf) ?? places[0];
  }
  const stem = join(workerDir ?? cwd, module.replaceAll(".", "/"));
  return statOf(`${stem}.py`)
    ? undefined
    : [".ts", ".js", ".mjs"].map((extension) => stem + extension).find(statOf);
}

function hostFor(task: Task, place: Workplace, onFailed: (verdict: Verdict) => void) {
  const { cwd } = place.context.config();
  const script = scriptOf(task, place, cwd);
  const assignment: Assignment = {
    module: script ?? task.module,
    worker: task.worker,
    argv: task.arguments,
    logfile: task.logfile ?? null,
    path: [...place.python.path, place.workerDir ?? cwd],
    interactive: place.shared.ask !== undefined,
  };
  const line = new ChildLine<FromWorker, Assignment | ContextReply>((message) => {
    if (message[0] === "assignment") line.send(assignment);
    else if (message[0] === "failed")
      onFailed({ state: "failed", exit: message[1], failure: message[2], final: message[3] });
    else void place.shared.answer(message).then((reply) => line.send(reply));
  });
  const command = script
    ? [process.execPath, bundled("task-host")]
    : [place.python.program, "-u", join(pythonFolder, "pyrunner_host.py")];
  return { line, command };
}

export function startAttempt(task: Task, attempt: number, place: Workplace): Attempt {
  let log: TaskLog;
  try {
    log = new TaskLog(task.logfile, attempt);
  } catch (error) {
    const failure = `could not open its log: ${asProblem(error).message.replace(/\. .*/s, "")}`;
    return { done: Promise.resolve({ state: "failed", failure, exit: 1, final: false }), stop() {} };
  }
  let reported: Verdict | undefined;
  const host = isShellTask(task) ? undefined : hostFor(task, place, (verdict) => (reported = verdict));
  const output = new ChildOutput(host ? log.write : log.writeAsInfo, task.logfile ?? "/dev/null");
  const child = place.context.run({
    command:
      host?.command ??
      (task.arguments.length === 1 ? task.arguments[0]! : ["/bin/sh", "-c", ...task.arguments]),
    shell: true,
    env: place.env,
    stdout: output.fd,
    extraFds: host?.line.fds ?? [],
    ...(task.timeoutMs && { timeoutMs: task.timeoutMs }),
    // A task may be there to start a server.
    leftovers: "keep",
    tag: place.tagOf(task),
  });
  output.handedOver();
  host?.line.handedOver();
  const done = child.done.then((exit) => {
    host?.line.close();
    let verdict: Verdict = {
      state: "failed",
      failure: describeExit(exit),
      exit: exitStatus(exit),
      final: exit.cause === "timeout",
    };
    if (exit.cause === "stopped") verdict = { state: "aborted" };
    else if (reported && !exit.cause) verdict = reported;
    else if (succeeded(exit)) verdict = { state: "completed" };
    output.drain();
    log.end(
      verdict.state === "failed" ? verdict.failure : verdict.state === "aborted" ? "aborted" : undefined,
    );
    output.finish(log.close);
    if (log.failure) place.context.log.note(`${task.logfile} lacks some output: ${log.failure}`);
    return verdict;
  });
  return { done, stop: () => void child.stop() };
}
