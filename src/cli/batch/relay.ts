// The other end of a driver script's `PyRunner`: see batch/assets/python/pyrunner/core/pyrunner.py.
import type { Python } from "../../batch/attempt.ts";
import { type Job, variablesOf } from "../../batch/job.ts";
import { type Options, OPTIONS_HELP, readOptions } from "../../batch/options.ts";
import type { Driver } from "../../batch/run.ts";
import { type ContextCall, SharedContext } from "../../batch/shared-context.ts";
import type { Node } from "../../batch/tasks/nodes.ts";
import { LETTERS, type Task } from "../../batch/tasks/task.ts";
import { asProblem, Problem } from "../../errors.ts";
import type { Env } from "../../os/spawn.ts";
import { listenToParent, tellParent } from "../../run/parent-line.ts";
import { answersAtOnce, answersWithoutRunning, causeOf, jobOfProject, runProject } from "./foreground.ts";

/** The driver as it stands. */
interface State {
  where: string;
  options: Options;
  cwd: string;
  env: Env;
  nodes: Node[];
  python: Python;
}

type Message =
  | ContextCall
  | [op: "parse", where: string, args: string[]]
  | [op: "source" | "settings" | "guard" | "execute", state: State]
  /** Ends a callback. Null if that raised an exception. */
  | [op: "return", value: unknown];

const nodesOf = (tasks: readonly Task[]) =>
  tasks.map(({ state, attempts, retryWaitMs, ...task }) => ({
    ...task,
    status: LETTERS[state],
    max_attempts: attempts,
    retry_wait_time: retryWaitMs / 1000,
  }));

export function relay(fds: string[]): Promise<number> {
  const [from, to] = fds.map(Number);
  const shared = new SharedContext();
  const ended = Promise.withResolvers<number>();
  let callback: PromiseWithResolvers<unknown> | undefined;
  let guarded: Job | undefined;
  let running: Promise<unknown> | undefined;
  let isGone = false;

  function callBack(name: string, ...args: unknown[]): Promise<unknown> {
    tellParent({ call: name, args }, to);
    return isGone ? Promise.resolve(null) : (callback = Promise.withResolvers()).promise;
  }

  const driverFor = ({ python, where }: State): Driver => ({
    python,
    shared,
    async open(resumed, tasks) {
      const state = (await callBack("open", resumed, nodesOf(tasks))) as State | null;
      if (state) return jobOfProject(state);
      throw new Problem(where, "a hook failed", "See its traceback");
    },
    close: async (outcome, tasks) => void (await callBack("close", outcome, nodesOf(tasks))),
    notify: async () => (await callBack("notify")) !== false,
  });

  async function execute(state: State): Promise<number> {
    const job = jobOfProject(state);
    const held = guarded?.files;
    const files = held?.ctllog === job.files.ctllog ? held : (held?.unlock(), job.files);
    try {
      return answersWithoutRunning(job) ? 0 : await runProject({ ...job, files }, driverFor(state));
    } finally {
      files.unlock();
    }
  }

  /** True if the driver has nothing left to do. */
  function guard(state: State): boolean {
    guarded?.files.unlock();
    guarded = jobOfProject(state);
    const { options, settings, files } = guarded;
    if (options.abort || options.revive) return answersWithoutRunning(guarded);
    if (!options.allowDuplicates && !settings.dryrun) files.lock();
    return false;
  }

  async function answer(message: Exclude<Message, ["return", unknown]>): Promise<object> {
    switch (message[0]) {
      case "parse": {
        const options = readOptions(
          message[1],
          message[2].filter((arg) => arg !== "--setup"),
        );
        return {
          value: answersAtOnce(options, `Usage: ${message[1]} [OPTIONS]\n\n${OPTIONS_HELP}`) ? null : options,
        };
      }
      case "source":
        return { value: variablesOf(message[1].options, message[1].env, message[1].cwd) };
      case "settings": {
        const { settings, files } = jobOfProject(message[1]);
        const known = { ...settings, app_name: files.name };
        return {
          value: Object.fromEntries(Object.entries(known).map(([name, value]) => [name, value ?? null])),
        };
      }
      case "guard":
        return { value: guard(message[1]) };
      case "execute":
        return { value: await (running = execute(message[1])) };
      default:
        return shared.answer(message);
    }
  }

  async function hear(message: Message): Promise<void> {
    if (message[0] === "return") return callback?.resolve(message[1]);
    tellParent(
      await answer(message).catch((error) => ({ error: asProblem(error).message, cause: causeOf(error) })),
      to,
    );
    if (message[0] === "execute") running = undefined;
  }

  async function leave(): Promise<void> {
    isGone = true;
    callback?.resolve(null);
    // A driver that is killed takes its run with it, in good order.
    if (running) process.emit("SIGTERM", "SIGTERM");
    await running?.catch(() => {});
    guarded?.files.unlock();
    ended.resolve(0);
  }

  // Ctrl-C is the driver's to answer, except during a run.
  process.on("SIGINT", () => {});
  listenToParent(hear, leave, from);
  return ended.promise;
}
