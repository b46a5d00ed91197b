// The loop: it lives while its lockfile exists, and runs one shift of its kind from each start or bounce.
import { dirname, join } from "node:path";
import type { App, Config, KindName } from "../config/config.ts";
import { LiveConfig, pinPlaces } from "../config/live.ts";
import { loadConfig } from "../config/load.ts";
import { asProblem, EXIT_FAILED } from "../errors.ts";
import { OutputPump } from "../log/pump.ts";
import { type LogSettings, LogWriter } from "../log/writer.ts";
import { statOf } from "../os/files.ts";
import type { Lock } from "../os/lock.ts";
import { bootId, identify, isAlive } from "../os/processes.ts";
import type { Env } from "../os/spawn.ts";
import { elapsed } from "../os/wait.ts";
import { orphansOf } from "../run/child.ts";
import { endAll, endStrays } from "../run/strays.ts";
import { type Request, serve } from "./channel.ts";
import { graceOf, Shift } from "./context.ts";
import { Guardian, GUARDIAN_TAG } from "./guardian.ts";
import type { Kind, Log, Verdict } from "./kind.ts";
import { Lockfile, refuseForeignLockfile } from "./lockfile.ts";
import { StateFolder } from "./state-folder.ts";
import { folderIdentity, hasEnded, ownerOf, type Report, type Status } from "./status.ts";

/** Short enough for `rm LOCKFILE` to act within a second, and long enough for an idle loop to cost nothing. */
const TICK_MS = 400;
const TICKS_PER_ORPHAN_CHECK = 5;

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

const NO_REPORT: Report = {
  state: "starting",
  restarts: 0,
  last_exit: null,
  next_run: null,
  failing: null,
  run: null,
};

const logSettingsOf = (config: Config): LogSettings => ({
  logfile: config.logfile,
  logPattern: config.logPattern,
  rotation: config.selfLocking ? undefined : { maxSize: config.log_max_size, keep: config.log_keep },
  timestamps: config.log_timestamps,
});

const placesOf = (app: App, config: Config) => ({
  kind: config.kind,
  cfg: app.cfg,
  resolved: { file: config.file, folder: folderIdentity(config.folder) },
  logfile: config.logfile,
  log_pattern: config.logPattern ?? null,
  lockfile: config.lockfile,
  self_locking: config.selfLocking,
});

export class Loop {
  readonly #options: LoopOptions;
  readonly #folder: StateFolder;
  readonly #writer: LogWriter;
  readonly #pump: OutputPump;
  #app: App;
  #live: LiveConfig;
  #lockfile: Lockfile;
  #shift!: Shift;
  #guardian: Guardian | undefined;
  #answerKind: ((body: unknown) => unknown) | undefined;
  /** What is to follow this shift, once it has been asked to end. */
  #next: "stop" | { bounce: Config; app: App } | undefined;
  /** Callers of `-s` and `-b` that are waiting to hear how the start went. */
  #waiting: ((verdict: Verdict | undefined) => void)[] = [];
  #bouncing: ((verdict: Verdict | undefined) => void)[] = [];
  #ticks = 0;
  readonly #ended = Promise.withResolvers<undefined>();

  /** Throws, having started nothing, if the log, the lockfile or the state cannot be written. */
  constructor(options: LoopOptions) {
    const { app, previous, resuming, caller } = options;
    const config = resuming ? options.config : pinPlaces(options.config);
    this.#options = options;
    this.#app = app;
    this.#live = this.#watch(config);
    this.#writer = new LogWriter(logSettingsOf(config));
    this.#writer.echo = options.echo;
    this.#pump = new OutputPump(join(app.stateDir, "output"), (bytes) => this.#writer.write(bytes));
    const carried = previous && (resuming || isAlive(previous.run?.main)) ? previous : undefined;
    const status: Status = {
      ...NO_REPORT,
      since: new Date().toISOString(),
      orphans: [],
      ...placesOf(app, config),
      ...carried,
      version: 1,
      app: app.name,
      cfg_error: null,
      loop: identify(process.pid)!,
      guardian: null,
    };
    this.#folder = new StateFolder(options.lock, { app, caller, config }, status);
    if (carried) {
      const expected = !config.selfLocking || carried.state !== "starting";
      this.#lockfile = new Lockfile(carried.lockfile, { expected });
      // A `-t` that is waiting for this loop's status must find the output that was waiting too.
      this.#pump.drain();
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

  readonly log: Log = {
    note: (text) => {
      this.#pump.drain();
      this.#writer.note(text);
    },
    write: (bytes) => this.#writer.write(bytes),
  };

  /** How the start that is under way turns out. Undefined if the loop ends first. */
  nextVerdict(): Promise<Verdict | undefined> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Resolves, with an exit status, when the loop has ended and its whole tree is gone. */
  async run(): Promise<number> {
    const { previous } = this.#options;
    let interrupted = previous && !hasEnded(previous) ? previous : undefined;
    // Nothing here is needed before the app's first instruction, so it waits until the kind has begun.
    const opening = setImmediate(() => this.#open());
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
    clearImmediate(opening);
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
      this.#writer.settings = logSettingsOf(current);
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
    new LogWriter(logSettingsOf(config)).prepare();
  }

  #open(): void {
    this.#pump.start();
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
      this.#writer.retry();
      this.#pump.relax();
      this.#folder.tryFlush();
      if (++this.#ticks % TICKS_PER_ORPHAN_CHECK === 0) void this.#recordOrphans();
    } catch {
      // No disk space or no processes to be had. The app is unharmed, and the next tick tries again.
    }
  }

  async #recordOrphans(): Promise<void> {
    const found = (await orphansOf(ownerOf(this.#app.stateDir))).filter(
      ({ parent }) => parent === process.pid,
    );
    const inherited = this.status.orphans.filter(
      (id) => !found.some(({ pid }) => pid === id.pid) && isAlive(id),
    );
    this.#folder.update({
      orphans: [...inherited, ...found.map(({ pid, start }) => ({ pid, start, boot: bootId() }))],
    });
  }

  #checkLockfile(): boolean {
    const found = this.#lockfile.look();
    if (found === "removed" && !this.#next) {
      const { lockfile, logfile } = this.#live.current;
      const deletedTogether = !statOf(dirname(lockfile)) && !statOf(dirname(logfile));
      if (deletedTogether) this.#writer.close();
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
    this.#pump.drain();
    for (const tell of this.#waiting.splice(0)) tell(verdict);
  }

  async #work(interrupted: Status | undefined): Promise<number> {
    const owner = ownerOf(this.#app.stateDir);
    this.#answerKind = undefined;
    const shift = (this.#shift = new Shift({
      app: this.#app,
      owner,
      interrupted,
      log: this.log,
      openOutput: () => this.#pump.openForChild(),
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

  async #clearUpAfter({ loop, run, orphans, state }: Status): Promise<void> {
    if (loop.boot !== bootId()) return;
    const adopted = isAlive(run?.main) ? run : undefined;
    if (adopted || this.#options.resuming) {
      this.log.note(
        `the loop (pid ${loop.pid}) was killed and this one took over; output that it had in hand may be lost`,
      );
      if (state === "stopping" && this.#live.current.selfLocking) this.stop();
      this.#checkLockfile();
    }
    const tagged = (tag: string) => tag !== adopted?.tag && tag !== GUARDIAN_TAG;
    const strays = { owner: ownerOf(this.#app.stateDir), tagged, recorded: adopted ? [] : orphans };
    await endStrays(strays, this.#live.current.stop_timeout);
  }

  /** Moves to the cfg that a bounce has read. False if that cannot be done. */
  #rebase(app: App, config: Config): boolean {
    if (this.#lockfile.look() === "removed") {
      this.#next = "stop";
      return false;
    }
    this.#next = undefined;
    this.#app = app;
    this.#waiting.push(...this.#bouncing.splice(0));
    this.#live = this.#watch(config);
    this.#pump.drain();
    this.#writer.settings = logSettingsOf(config);
    this.#folder.remember({ app, caller: this.#options.caller, config });
    this.#folder.update({ ...NO_REPORT, ...placesOf(app, config), cfg_error: null });
    try {
      if (
        config.lockfile === this.#lockfile.path &&
        !config.selfLocking &&
        this.#lockfile.look() === "present"
      )
        return true;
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
    if (this.#live.current.selfLocking) this.#pump.drain();
    else this.log.note(failed ? "failed" : "stopped");
    this.#folder.update({
      state: failed ? "failed" : "stopped",
      failing: failed ? failing : null,
      run: null,
      next_run: null,
    });
    await this.#guardian?.dismiss();
    this.#folder.release();
    this.#waiting.push(...this.#bouncing.splice(0));
    if (this.#next === "stop") this.#announce({ ok: false, message: "was stopped before it had started" });
    else
      this.#announce({
        ok: !failed,
        message: failed ? `failed${failing ? `: ${failing}` : ""}` : "ran and finished",
      });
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
      case "wake":
        this.#shift.context.alarm.ring();
        // A loop that is on its way out will not do the work, so the caller must not count on it.
        return this.#next === "stop" || hasEnded(this.status) ? undefined : null;
      case "kind":
        return (await this.#answerKind?.(request.body)) ?? null;
    }
  }

  #answerStart(): Verdict | Promise<Verdict | undefined> {
    const { state, failing, run } = this.status;
    if (hasEnded(this.status)) return this.#ended.promise;
    if (this.#next) return new Promise((resolve) => this.#bouncing.push(resolve));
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
    return new Promise((resolve) => this.#bouncing.push(resolve));
  }
}
