// The loop: it lives while its lockfile exists, and runs one shift of its kind from each start or bounce.
import { dirname } from "node:path";
import type { App, Config, KindName } from "../config/config.ts";
import { LiveConfig, pinPlaces } from "../config/live.ts";
import { loadConfig } from "../config/load.ts";
import { asProblem, EXIT_FAILED } from "../errors.ts";
import { statOf } from "../os/files.ts";
import type { Lock } from "../os/lock.ts";
import { bootId, isAlive } from "../os/processes.ts";
import type { Env } from "../os/spawn.ts";
import { elapsed } from "../os/wait.ts";
import { orphansOf } from "../run/child.ts";
import { endAll } from "../run/strays.ts";
import { Callers } from "./callers.ts";
import { type Request, serve } from "./channel.ts";
import { graceOf, Shift } from "./context.ts";
import { Guardian } from "./guardian.ts";
import type { Kind, Verdict } from "./kind.ts";
import { Lockfile, refuseForeignLockfile } from "./lockfile.ts";
import { endLeftovers, listOrphans } from "./orphans.ts";
import { Output, prepareLog } from "./output.ts";
import { firstStatus, freshStatus, StateFolder } from "./state-folder.ts";
import { hasEnded, ownerOf, type Status } from "./status.ts";

/** Short enough for `rm LOCKFILE` to act within a second, and long enough for an idle loop to cost nothing. */
const TICK_MS = 600;
/** The socket, the guardian and the log's reader are set up while the app settles, and not ahead of it. */
const OPEN_AFTER_MS = 10;
const TICKS_PER_ORPHAN_CHECK = 5;
const STOPPED_FIRST: Verdict = { ok: false, message: "was stopped before it had started" };

export interface LoopOptions {
  app: App;
  config: Config;
  /** The environment that `-s` was called in. */
  caller: Env;
  /** The kernel lock on the state folder. */
  lock: Lock;
  /** The last loop's status. */
  previous: Status | undefined;
  /** Carry on from a killed loop, with the lockfile as it stands. */
  resuming?: boolean;
  /** Set under `--run`, where whoever runs ctl restarts it, and so there is no guardian. */
  echo?: (bytes: Buffer) => void;
  loadKind(name: KindName): Promise<Kind>;
}

export class Loop {
  readonly #options: LoopOptions;
  readonly #folder: StateFolder;
  readonly log: Output;
  readonly #callers = new Callers();
  #app: App;
  #live: LiveConfig;
  #lockfile: Lockfile;
  #shift!: Shift;
  #guardian: Guardian | undefined;
  #answerKind: ((body: unknown) => unknown) | undefined;
  /** What is to follow this shift, once it has been asked to end. */
  #next: "stop" | { bounce: Config; app: App } | undefined;
  #ticks = 0;
  readonly #ended = Promise.withResolvers<undefined>();

  /** Throws, having started nothing, if the log, the lockfile or the state cannot be written. */
  constructor(options: LoopOptions) {
    const { app, previous, resuming, caller } = options;
    const config = resuming ? options.config : pinPlaces(options.config);
    this.#options = options;
    this.#app = app;
    this.#live = this.#watch(config);
    this.log = new Output(app, config, options.echo);
    const carried = previous && (resuming || isAlive(previous.run?.main)) ? previous : undefined;
    const status = firstStatus(app, config, carried);
    this.#folder = new StateFolder(options.lock, { app, caller, config }, status);
    if (carried) {
      const expected = !config.selfLocking || carried.state !== "starting";
      this.#lockfile = new Lockfile(carried.lockfile, { expected });
      // A `-t` that is waiting for this loop's status must find the output that was waiting too.
      this.log.pump.drain();
      this.#folder.tryFlush();
    } else {
      this.#checkPlaces(app, config, previous);
      this.#lockfile = Lockfile.take(app, config);
      try {
        this.#folder.flush();
      } catch (error) {
        this.#lockfile.remove();
        throw error;
      }
    }
  }

  get status(): Status {
    return this.#folder.status;
  }

  /** How the start that is under way turns out. Undefined if the loop ends first. */
  nextVerdict(): Promise<Verdict | undefined> {
    return this.#callers.awaitThisShift();
  }

  /** Resolves, with an exit status, when the loop has ended and its whole tree is gone. */
  async run(): Promise<number> {
    const { previous } = this.#options;
    let interrupted = previous && !hasEnded(previous) ? previous : undefined;
    const opening = setTimeout(() => this.#open(), OPEN_AFTER_MS);
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    let exit: number;
    for (;;) {
      exit = await this.#work(interrupted);
      interrupted = undefined;
      if (typeof this.#next !== "object") break;
      if (!this.#rebase(this.#next.app, this.#next.bounce)) {
        exit = EXIT_FAILED;
        break;
      }
    }
    clearTimeout(opening);
    clearInterval(ticker);
    await this.#finish(exit);
    return exit;
  }

  stop({ now = false } = {}): void {
    this.#next = "stop";
    this.#endShift(now);
  }

  #watch(config: Config): LiveConfig {
    return new LiveConfig(this.#app, this.#options.caller, config, ({ current, error }) => {
      this.log.moveTo(current);
      if (error && error !== this.status.cfg_error) this.log.note(error);
      this.#folder.remember({ app: this.#app, caller: this.#options.caller, config: current });
      this.#folder.update({
        cfg_error: error,
        logfile: current.logfile,
        log_pattern: current.logPattern ?? null,
      });
      this.#shift.context.alarm.ring();
    });
  }

  #checkPlaces(app: App, config: Config, previous: Status | undefined): void {
    refuseForeignLockfile(app, config, previous);
    prepareLog(config);
  }

  #open(): void {
    this.log.pump.start();
    this.#guard();
    this.#listen();
  }

  #listen(): void {
    serve(this.#app.stateDir, (request) => this.#answer(request)).on("error", (error) => {
      this.log.note(`${asProblem(error).message} Until then, remove the lockfile to stop the app.`);
    });
  }

  #guard(): void {
    if (this.#options.echo || this.#guardian?.watching) return;
    this.#guardian = new Guardian(this.#app.stateDir);
    this.#folder.update({ guardian: this.#guardian.id });
  }

  #tick(): void {
    try {
      if (!this.#next) this.#checkLockfile();
      if (!this.#next && this.#folder.repair()) this.#listen();
      if (!this.#next) this.#live.refresh();
      this.#guard();
      this.log.tend();
      this.#folder.tryFlush();
      if (++this.#ticks % TICKS_PER_ORPHAN_CHECK === 0) void this.#recordOrphans();
    } catch {
      // No disk space or no processes to be had. The app is unharmed, and the next tick tries again.
    }
  }

  async #recordOrphans(): Promise<void> {
    const orphans = await listOrphans(ownerOf(this.#app.stateDir), () => this.status.orphans);
    this.#folder.update({ orphans });
  }

  #checkLockfile(): boolean {
    const found = this.#lockfile.look();
    if (found === "removed" && !this.#next) {
      const { lockfile, logfile } = this.#live.current;
      const deletedTogether = !statOf(dirname(lockfile)) && !statOf(dirname(logfile));
      if (deletedTogether) this.log.writer.close();
      this.stop();
    }
    return found === "present";
  }

  #endShift(now: boolean): void {
    const config = this.#live.current;
    if (this.#next === "stop" || config.selfLocking) this.#lockfile.remove();
    this.#shift.stop(now ? 0 : graceOf(config));
    this.#folder.update({ state: "stopping" });
  }

  #announce(verdict: Verdict | undefined): void {
    this.log.pump.drain();
    this.#callers.tell(verdict);
  }

  async #work(interrupted: Status | undefined): Promise<number> {
    const owner = ownerOf(this.#app.stateDir);
    this.#answerKind = undefined;
    const shift = (this.#shift = new Shift({
      app: this.#app,
      owner,
      interrupted,
      log: this.log,
      openOutput: () => this.log.pump.openForChild(),
      config: (options) => this.#live.refresh(options),
      report: (change) => this.#folder.update(this.#next ? { ...change, state: "stopping" } : change),
      started: (verdict) => void this.#recordOrphans().then(() => this.#announce(verdict)),
      onRequest: (answer) => (this.#answerKind = answer),
      lockfile: { check: () => this.#checkLockfile(), handOver: () => this.#lockfile.remove() },
    }));
    let exit = EXIT_FAILED;
    try {
      if (interrupted) await this.#clearUpAfter(interrupted);
      exit = await (await this.#options.loadKind(this.#live.current.kind))(shift.context);
    } catch (error) {
      const { message } = asProblem(error, this.#app.name);
      this.log.note(message);
      this.#folder.update({ failing: message });
    }
    await shift.end();
    await endAll(() => orphansOf(owner), elapsed() + this.#live.current.stop_timeout);
    return exit;
  }

  async #clearUpAfter(interrupted: Status): Promise<void> {
    const { loop, run, state } = interrupted;
    if (loop.boot !== bootId()) return;
    if (isAlive(run?.main) || this.#options.resuming) {
      this.log.note(
        `the loop (pid ${loop.pid}) was killed and this one took over; output that it had in hand may be lost`,
      );
      if (state === "stopping" && this.#live.current.selfLocking) this.stop();
      this.#checkLockfile();
    }
    await endLeftovers(ownerOf(this.#app.stateDir), interrupted, this.#live.current.stop_timeout);
  }

  /** Moves to the cfg that a bounce has read. False if that cannot be done. */
  #rebase(app: App, config: Config): boolean {
    if (this.#lockfile.look() === "removed") {
      this.#next = "stop";
      return false;
    }
    this.#next = undefined;
    this.#app = app;
    this.#callers.changeShift();
    this.#live = this.#watch(config);
    this.log.moveTo(config);
    this.#folder.remember({ app, caller: this.#options.caller, config });
    this.#folder.update(freshStatus(app, config));
    try {
      const staysPut = config.lockfile === this.#lockfile.path && !config.selfLocking;
      if (staysPut && this.#lockfile.look() === "present") return true;
      this.#lockfile.remove();
      this.#lockfile = Lockfile.take(app, config);
      return true;
    } catch (error) {
      this.#folder.update({ failing: asProblem(error).message });
      return false;
    }
  }

  async #finish(exit: number): Promise<void> {
    const failed = exit !== 0 && this.#next !== "stop";
    const { failing } = this.status;
    this.#lockfile.remove();
    if (this.#live.current.selfLocking) this.log.pump.drain();
    else this.log.note(failed ? "failed" : "stopped");
    this.#folder.update({
      state: failed ? "failed" : "stopped",
      failing: failed ? failing : null,
      run: null,
      next_run: null,
    });
    await this.#guardian?.dismiss();
    this.#folder.release();
    this.#callers.changeShift();
    const message = failed ? `failed${failing ? `: ${failing}` : ""}` : "ran and finished";
    this.#announce(this.#next === "stop" ? STOPPED_FIRST : { ok: !failed, message });
    this.#ended.resolve(undefined);
  }

  async #answer(request: Request): Promise<unknown> {
    if (!this.#next) this.#checkLockfile();
    switch (request.type) {
      case "stop":
        this.stop(request);
        return (await this.#ended.promise) ?? null;
      case "start":
        return this.#next === "stop" ? this.#ended.promise : this.#answerStart();
      case "bounce":
        return this.#next === "stop"
          ? this.#ended.promise
          : this.#bounce({ ...this.#app, cfg: request.cfg }, request.now);
      case "kind":
        return (await this.#answerKind?.(request.body)) ?? null;
    }
  }

  #answerStart(): Verdict | Promise<Verdict | undefined> {
    const { state, failing, run } = this.status;
    if (hasEnded(this.status)) return this.#ended.promise;
    if (this.#next) return this.#callers.awaitNextShift();
    if (failing && (state === "backoff" || state === "starting")) return { ok: false, message: failing };
    if (state === "starting") return this.nextVerdict();
    return { ok: true, message: `is already running (pid ${run?.main.pid ?? process.pid})` };
  }

  #bounce(app: App, now: boolean): Promise<Verdict | undefined> {
    if (hasEnded(this.status)) return this.#ended.promise;
    const config = pinPlaces(loadConfig(app, this.#options.caller));
    this.#checkPlaces(app, config, this.status);
    this.#next = { bounce: config, app };
    this.#endShift(now);
    return this.#callers.awaitNextShift();
  }
}
