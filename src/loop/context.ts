// Builds what a kind is handed, for the detached loop and for foreground verbs alike.
import { closeSync } from "node:fs";
import type { Config } from "../config/config.ts";
import { after, Alarm } from "../os/wait.ts";
import { type Child, startChild } from "../run/child.ts";
import { describeExit, succeeded } from "../run/exit.ts";
import type { Context, HookFacts, HookName } from "./kind.ts";

/** The parts in which a loop and a foreground verb differ. */
export type Host = Omit<Context, "stopping" | "halting" | "alarm" | "run" | "hook"> & {
  /** A descriptor for a child's output, which is closed again here. Without it, children use stdout and stderr. */
  openOutput?: () => number;
};

/** One stretch of a kind's work, from a start or a bounce to a stop. */
export class Shift {
  readonly context: Context;
  readonly children = new Set<Child>();
  readonly #stopping = new AbortController();
  readonly #halting = new AbortController();
  readonly #host: Host;
  #cancelHalt: (() => void) | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.context = {
      ...host,
      stopping: this.#stopping.signal,
      halting: this.#halting.signal,
      alarm: new Alarm(),
      run: (spec) => this.#run(spec),
      hook: (name, facts) => this.#hook(name, facts),
    };
  }

  /** Asks the kind to finish, and stops its children if it has not after `graceMs`. */
  stop(graceMs: number): void {
    this.#stopping.abort();
    if (graceMs === 0) this.#halting.abort();
    else this.#cancelHalt ??= after(graceMs, () => this.#halting.abort());
  }

  /** After the kind has returned: ends any child that it left. */
  async end(): Promise<void> {
    this.#cancelHalt?.();
    this.stop(0);
    await Promise.all(Array.from(this.children, (child) => child.done));
  }

  #run(spec: Parameters<Context["run"]>[0]): Child {
    const config = this.#host.config();
    const output = spec.stdout === undefined ? this.#host.openOutput?.() : undefined;
    const child = startChild({
      cwd: config.cwd,
      env: config.env,
      stdout: output ?? 1,
      ...(spec.stdout === undefined && { stderr: output ?? 2 }),
      owner: this.#host.owner,
      signal: this.#halting.signal,
      ...limitsOf(config),
      ...spec,
    });
    if (output !== undefined) closeSync(output);
    this.children.add(child);
    void child.done.then(() => this.children.delete(child));
    return child;
  }

  async #hook(
    name: HookName,
    { job = "", exit = "", reason = "" }: { [Key in keyof HookFacts]?: HookFacts[Key] | "" } = {},
  ) {
    const { [name]: command, hook_timeout: timeoutMs } = this.#host.config();
    if (!command) return undefined;
    const vars = {
      CTL_APP: this.#host.app.name,
      CTL_JOB: job,
      CTL_EXIT: `${exit}`,
      CTL_REASON: reason.replaceAll("\0", ""),
    };
    // The other two hooks report on what has happened, so a stop lets them finish.
    const signal = name === "before_start" ? this.#stopping.signal : undefined;
    const ending = await this.#run({ command, vars, timeoutMs, signal, stopSignal: "SIGTERM" }).done;
    if (succeeded(ending)) return undefined;
    const failure = `${name} ${describeExit(ending)}`;
    if (name !== "before_start") this.#host.log.note(failure);
    return failure;
  }
}

export const limitsOf = (config: Config) => ({
  timeoutMs: config.timeout,
  stopSignal: config.stop_signal,
  stopTimeoutMs: config.stop_timeout,
});

/** How long work in hand may go on after a stop. A self-locking script first has to notice. */
export const graceOf = (config: Config) =>
  config.stop_timeout + (config.kind === "service" && config.selfLocking ? (config.interval ?? 0) : 0);
