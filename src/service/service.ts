// `kind = service`. Each state waits for its next event, and machine.ts says where that leads.
import type { Config } from "../config/config.ts";
import { formatDuration } from "../config/duration.ts";
import { limitsOf } from "../loop/context.ts";
import type { Context, Kind } from "../loop/kind.ts";
import type { Report } from "../loop/status.ts";
import { shedIfGrown } from "../os/detach.ts";
import { identify, isAlive } from "../os/processes.ts";
import { untilQuiet } from "../os/quiet.ts";
import { onAbort, pollUntil, sleep } from "../os/wait.ts";
import { adoptChild, type Child } from "../run/child.ts";
import { describeExit, type Exit, exitStatus, succeeded } from "../run/exit.ts";
import { dueAfter, isoTime, lastScheduledRun, recordScheduledRun, waitUntil } from "../run/schedule.ts";
import { invocationOf } from "../run/shell.ts";
import { endsStreak, type Event, isLastRun, isPeriodic, type State, step } from "./machine.ts";
import { prepareReadiness, type Readiness, untilTooLarge, untilUnhealthy } from "./watch.ts";

const QUIET_TIMEOUT_MS = 1_000;
const TAG = "run";

/** One run keeps the cfg that it began with. */
interface Run {
  child: Child;
  config: Config<"service">;
  began: number;
  readiness: Readiness | undefined;
  settled: boolean;
}

class Service {
  readonly #context: Context<"service">;
  #run!: Run;
  #restarts = 0;
  /** `on_failure` has run for this streak of crashes. */
  #alerted = false;
  #alerts: Promise<unknown> = Promise.resolve();
  /** Held back while a restart is more urgent than the status file. */
  #unreported: Partial<Report> = {};

  constructor(context: Context<"service">) {
    this.#context = context;
  }

  async supervise(): Promise<number> {
    let state = await this.#begin();
    while (state.name !== "ended") state = step(state, await this.#nextEvent(state), this.#context.config());
    this.#report({});
    await this.#alerts;
    return state.status;
  }

  #report(change: Partial<Report>): void {
    this.#context.report({ ...this.#unreported, ...change });
    this.#unreported = {};
  }

  async #begin(): Promise<State> {
    const { interrupted, owner, app, halting } = this.#context;
    const config = this.#context.config();
    const { run, state, last_exit: lastExit } = interrupted ?? {};
    if (interrupted && run && isAlive(run.main)) {
      const timeoutMs = config.timeout && run.began + config.timeout - Date.now();
      const limits = { ...limitsOf(config), timeoutMs, signal: halting, tag: run.tag };
      const child = adoptChild({ ...run, others: interrupted.orphans, owner }, limits);
      const settled = state !== "starting";
      this.#restarts = interrupted.restarts;
      this.#run = {
        child,
        config,
        began: run.began,
        settled,
        readiness: settled ? undefined : await this.#readiness(config, true),
      };
      return { name: settled ? "running" : "starting", exits: 0 };
    }
    if (config.cron) return { name: "waiting", since: lastScheduledRun(app.stateDir) };
    if (config.interval && state === "waiting" && lastExit)
      return { name: "waiting", since: Date.parse(lastExit.at) };
    return { name: "launching", exits: 0 };
  }

  #nextEvent(state: Exclude<State, { name: "ended" }>): Promise<Event> {
    switch (state.name) {
      case "launching":
        return this.#launch(state.exits > 0);
      case "starting":
        return this.#whileAlive((signal) => [this.#settle(signal)]);
      case "running":
        return this.#whileAlive((signal) => this.#watchHealth(signal));
      case "stopping":
        return this.#stop(state.unfit);
      case "waiting":
        return this.#wait(state.since);
      case "backoff":
        return this.#backOff(state.delayMs);
    }
  }

  #readiness(config: Config<"service">, adopted: boolean) {
    return config.ready && prepareReadiness(this.#context, config, adopted);
  }

  async #launch(isRestart: boolean): Promise<Event> {
    const context = this.#context;
    const config = context.config({ anew: this.#run !== undefined });
    const isStopped = () => (context.lockfile.check(), context.stopping.aborted);
    if (isStopped()) return { type: "stop" };
    if (isRestart) this.#unreported.restarts = ++this.#restarts;
    if (config.before_start) {
      this.#report({ state: "starting" });
      const failure = await context.hook("before_start");
      if (isStopped()) return { type: "stop" };
      if (failure)
        return this.#conclude(config, {
          failure: `could not start: ${failure}`,
          code: 1,
          ranMs: 0,
          settled: false,
        });
    }
    const readiness = await this.#readiness(config, false);
    if (config.selfLocking) context.lockfile.handOver();
    const command = config.command ?? [config.execfile!];
    const child = context.run({ command, tag: TAG, claimsOrphans: true });
    const began = Date.now();
    this.#run = { child, config, began, readiness, settled: false };
    const main = child.pid && identify(child.pid);
    const group = typeof command === "string" && !invocationOf(command, config.env).plain;
    this.#report({ state: "starting", next_run: null, run: main ? { main, tag: TAG, group, began } : null });
    return { type: "spawned" };
  }

  /** The first of: the run's end, a stop, its tree growing too large, and what `watchers` find. */
  async #whileAlive(watchers: (signal: AbortSignal) => Promise<Event | undefined>[]): Promise<Event> {
    const { child, config } = this.#run;
    const over = new AbortController();
    const first = Promise.withResolvers<Event | undefined>();
    const forget = onAbort(this.#context.stopping, () => first.resolve({ type: "stop" }));
    void child.exited.then(() => first.resolve(undefined));
    const watching = watchers(over.signal);
    if (config.max_memory) watching.push(unfit(untilTooLarge(child, config, over.signal)));
    for (const watcher of watching) watcher.then((event) => event && first.resolve(event), first.reject);
    try {
      return (await first.promise) ?? (over.abort(), await this.#finishRun(undefined));
    } finally {
      forget();
      over.abort();
    }
  }

  async #settle(signal: AbortSignal): Promise<Event | undefined> {
    const context = this.#context;
    const run = this.#run;
    const { child, config, readiness } = run;
    if (config.selfLocking)
      await pollUntil(context.lockfile.check, { timeoutMs: QUIET_TIMEOUT_MS, everyMs: 5, signal });
    if (readiness) {
      await readiness.wait(signal, (reason) => {
        context.log.note(`${context.app.name} ${reason}`);
        this.#report({ failing: reason });
        context.started({ ok: false, message: reason });
      });
    } else await untilQuiet(child.members, QUIET_TIMEOUT_MS, signal);
    // Its death may not have been heard of yet.
    if (signal.aborted || !child.pid || !identify(child.pid)) return undefined;
    run.settled = true;
    this.#report({ state: "running", ...(!isPeriodic(config) && { failing: null }) });
    context.started({ ok: true, message: `${readiness ? "is ready" : "started"} (pid ${child.pid})` });
    return { type: "settled" };
  }

  #watchHealth(signal: AbortSignal): Promise<Event | undefined>[] {
    const { config } = this.#run;
    return config.health ? [unfit(untilUnhealthy(this.#context, config, signal))] : [];
  }

  #stop(unfitFor: string | undefined): Promise<Event> {
    const { child, config } = this.#run;
    // Other work is left to finish, until the loop halts it.
    if (unfitFor || !(isPeriodic(config) || config.selfLocking)) void child.stop();
    return this.#finishRun(unfitFor);
  }

  async #finishRun(unfitFor: string | undefined): Promise<Event> {
    const { child, config, began, readiness, settled } = this.#run;
    await child.exited;
    const ranMs = Date.now() - began;
    const exit = await child.done;
    readiness?.[Symbol.dispose]();
    this.#context.lockfile.check();
    const wasStopped =
      !unfitFor && this.#context.stopping.aborted && (exit.cause === "stopped" || !isPeriodic(config));
    if (config.cron && !wasStopped) recordScheduledRun(this.#context.app.stateDir);
    const failure = unfitFor ?? (succeeded(exit) || wasStopped ? undefined : describeExit(exit));
    const code =
      exit.type === "unknown"
        ? "unknown"
        : exit.type === "exited" && wasStopped
          ? exit.code
          : exitStatus(exit);
    return this.#conclude(config, { failure, code, ranMs, settled, exit, wasStopped });
  }

  async #conclude(config: Config<"service">, result: Result): Promise<Event> {
    const context = this.#context;
    const { failure, code, ranMs, settled, exit, wasStopped } = result;
    const reason = wasStopped ? "was stopped" : (failure ?? "exited with status 0");
    const outcome = { failure, status: code === "unknown" ? 1 : code, ranMs };
    const shouldLast = !isPeriodic(config) && config.restart === "always";
    const fault = wasStopped
      ? undefined
      : (failure ??
        (!settled && (shouldLast || (config.ready && !isPeriodic(config)))
          ? `${reason} before it had started`
          : undefined));
    const signal = exit?.type === "signalled" ? exit.signal : null;
    this.#unreported = {
      ...this.#unreported,
      run: null,
      failing: fault ?? null,
      last_exit: { code, signal, reason, at: new Date().toISOString() },
    };
    if (!wasStopped && (failure || !isPeriodic(config)))
      context.log.note(`${context.app.name} ${reason} after ${formatDuration(ranMs)}`);

    if (endsStreak(outcome) || (!failure && isPeriodic(config))) this.#alerted = false;
    if (failure && !this.#alerted) {
      this.#alerted = true;
      // Beside the restart, so that a slow mail server does not keep the app down.
      this.#alerts = this.#alerts.then(() => context.hook("on_failure", { exit: code, reason }));
    }
    if (exit && config.after_stop) {
      this.#report({});
      await context.hook("after_stop", { exit: code, reason });
    }
    // A loop that is ending gives its own verdict, once it has ended.
    if (!settled && !wasStopped && !isLastRun(config, failure))
      context.started({ ok: !fault, message: fault ?? "ran once, and waits for its next run" });
    return { type: "exited", outcome, now: Date.now() };
  }

  async #wait(since: number): Promise<Event> {
    const context = this.#context;
    shedIfGrown();
    const dueFor = dueAfter(since);
    const due = () => {
      const at = dueFor(context.config());
      const nextRun = isoTime(at);
      if (at <= Date.now()) return at;
      this.#report({ state: "waiting", next_run: nextRun });
      if (!this.#run)
        context.started({ ok: true, message: `started, and waits for its next run at ${nextRun}` });
      return at;
    };
    return { type: (await waitUntil(due, context.alarm, context.stopping)) ? "due" : "stop" };
  }

  async #backOff(delayMs: number): Promise<Event> {
    const failing = this.#unreported.failing ?? "keeps exiting";
    this.#report({
      state: "backoff",
      failing,
      next_run: isoTime(Date.now() + delayMs),
    });
    shedIfGrown();
    await sleep(delayMs, this.#context.stopping);
    return { type: this.#context.stopping.aborted ? "stop" : "due" };
  }
}

interface Result {
  failure: string | undefined;
  code: number | "unknown";
  ranMs: number;
  settled: boolean;
  exit?: Exit;
  wasStopped?: boolean;
}

async function unfit(finding: Promise<string | undefined>): Promise<Event | undefined> {
  const reason = await finding;
  return reason ? { type: "unfit", reason } : undefined;
}

export const service: Kind<"service"> = (context) => new Service(context).supervise();
