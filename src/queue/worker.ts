// A worker: it takes jobs from a store and runs them, and between times tends to the queue.
import { HOUR } from "../config/duration.ts";
import { asProblem } from "../errors.ts";
import type { Context } from "../loop/kind.ts";
import { elapsed, onAbort, sleep } from "../os/wait.ts";
import { retryDelay } from "../run/retry.ts";
import { cleanUp } from "./clean.ts";
import { Dealer } from "./dealer.ts";
import { Executor, type ExecutorOptions } from "./executor.ts";
import { Hand, type Observer } from "./hand.ts";
import { Lease, RENEW_EVERY_MS } from "./lease.ts";
import type { Store } from "./store/database.ts";
import { heldBy } from "./store/exchange.ts";
import { CANCELLED } from "./store/manage.ts";
import { hasJobs } from "./store/read.ts";
import { promoteDelayed } from "./store/upkeep.ts";

const TEND_EVERY_MS = 1_000;
/** However often the queue's bell rings. */
const LEAST_TEND_GAP_MS = 50;
const LEAST_POLL_MS = 50;
const REPORT_IDLE_AFTER_MS = 500;

export const reconnectDelay = (failures: number) => retryDelay(failures, 50, 2_000);

export interface WorkerOptions extends Observer, Pick<ExecutorOptions, "show"> {
  /** Leave as soon as no job is ready. */
  untilEmpty?: boolean;
  maxJobs?: number | undefined;
  /** These two stand in for `JOBS_WORKER_SLEEP` and `idle_exit`. */
  sleepMs?: number | undefined;
  idleMs?: number | undefined;
}

export class Worker {
  /** The cfg names another database, or its file was replaced. */
  hasMoved = false;
  readonly #context: Context<"queue">;
  readonly #store: Store;
  readonly #options: WorkerOptions;
  readonly #database: string;
  readonly #lease: Lease;
  readonly #executor: Executor;
  readonly #hand: Hand;
  readonly #dealer: Dealer;
  #hooks: Promise<unknown> = Promise.resolve();
  #lastTended = 0;
  #nextTending = 0;
  #idleSince: number | undefined;
  #failures = 0;

  constructor(context: Context<"queue">, store: Store, database: string, options: WorkerOptions) {
    this.#context = context;
    this.#store = store;
    this.#database = database;
    this.#options = options;
    this.#lease = new Lease(context, store);
    this.#executor = new Executor(context, {
      folder: store.folder,
      tag: () => this.#lease.id,
      show: options.show,
    });
    this.#hand = new Hand(context, this.#executor, options, context.alarm.ring);
    this.#dealer = new Dealer({
      context,
      store,
      lease: this.#lease,
      hand: this.#hand,
      maxJobs: options.maxJobs,
      onFailure: ({ id, message, exit }, final) =>
        final ? this.#alert(id, message, exit) : this.#tendSoon(),
    });
  }

  get #isLeaving(): boolean {
    return this.#context.stopping.aborted || this.hasMoved || this.#dealer.jobsLeft === 0;
  }

  async run(): Promise<void> {
    const { alarm, stopping, halting, log } = this.#context;
    await this.#lease.keep(!this.#options.untilEmpty);
    const hurry = () => (this.#tendSoon(), alarm.ring());
    this.#store.listen(hurry);
    const forget = [onAbort(stopping, hurry), onAbort(halting, hurry)];
    const over = new AbortController();
    const cleaning = this.#keepClean(over.signal);
    this.#context.report({ state: "waiting", failing: null });
    this.#idleSince = elapsed();
    this.#context.started({ ok: true, message: `started (pid ${process.pid})` });

    for (;;) {
      try {
        // Jobs come first, as tending would add to the time from a push to its handler.
        const mayClaim = this.#lease.isFresh && this.#lastTended > 0;
        if (mayClaim) await this.#exchange();
        if (!mayClaim || elapsed() >= this.#nextTending) await this.#tend();
        if (!mayClaim) continue;
        if (this.#failures > 0) await this.#recover();
        if (await this.#isDone()) break;
        await this.#rest();
      } catch (error) {
        const { message } = asProblem(error, this.#store.name);
        if (this.#failures++ === 0) log.note(message);
        this.#context.report({ failing: message });
        // What could not be stored is taken up by the next worker, as after a crash.
        const mayGo = halting.aborted ? this.#hand.busy === 0 : this.#isLeaving && this.#hand.isEmpty;
        if (mayGo) break;
        await sleep(reconnectDelay(this.#failures));
      }
    }
    over.abort();
    for (const cancel of forget) cancel();
    await Promise.all([this.#executor[Symbol.asyncDispose](), cleaning, this.#lease.cleared()]);
    await this.#hooks;
    if (this.#failures === 0) await this.#lease.release().catch(() => {});
  }

  async #exchange(): Promise<void> {
    const config = this.#context.config();
    this.hasMoved ||= config.database !== this.#database || !this.#store.isCurrent();
    if (!(await this.#dealer.deal(this.#isLeaving ? 0 : config.parallel))) return;
    if (this.#idleSince !== undefined)
      setImmediate(() => this.#idleSince ?? this.#context.report({ state: "running" }));
    this.#idleSince = undefined;
  }

  readonly #tendSoon = (): void => {
    this.#nextTending = Math.min(this.#nextTending, this.#lastTended + LEAST_TEND_GAP_MS);
  };

  #alert(id: number, reason: string, exit: number | null): void {
    if (reason === CANCELLED) return;
    this.#hooks = this.#hooks.then(() =>
      this.#context.hook("on_failure", { job: `${id}`, exit: exit ?? 1, reason }),
    );
  }

  async #tend(): Promise<void> {
    const { log } = this.#context;
    const began = elapsed();
    this.#nextTending = began + RENEW_EVERY_MS;
    if (!(await this.#lease.keep(!this.#isLeaving && !this.#options.untilEmpty))) {
      log.note("this worker was silent for longer than its lease, and its jobs were taken from it");
      this.#hand.outcomes.length = 0;
      this.#executor.hosts.retireShared();
      await this.#hand.drop();
    }
    const others = await this.#lease.watchOthers((id, message) => {
      log.note(`job ${id} failed: ${message}`);
      this.#alert(id, message, null);
    });
    if (this.#hand.busy > 0)
      for (const { id, cancelled } of await heldBy(this.#store, this.#lease.id))
        if (cancelled) this.#hand.cancel(id);
    const delayed = await promoteDelayed(this.#store);
    const pause = others > 0 || this.#hand.busy > 0 ? TEND_EVERY_MS : RENEW_EVERY_MS;
    this.#nextTending = Math.min(this.#nextTending, began + pause, elapsed() + delayed);
    this.#lastTended = elapsed();
  }

  /** A commit whose answer was lost may have given this worker jobs that it never heard of. */
  async #recover(): Promise<void> {
    await this.#dealer.settled();
    for (const { id } of await heldBy(this.#store, this.#lease.id))
      if (!this.#hand.holds(id)) this.#hand.outcomes.push({ id, status: "returned" });
    this.#failures = 0;
    this.#context.log.note(`${this.#store.name} answers again`);
    this.#context.report({ failing: null });
  }

  async #isDone(): Promise<boolean> {
    if (!this.#hand.isEmpty) return false;
    if (this.#isLeaving) return true;
    const idleFor = elapsed() - (this.#idleSince ??= elapsed());
    if (idleFor >= REPORT_IDLE_AFTER_MS) this.#context.report({ state: "waiting" });
    if (this.#options.untilEmpty) return this.#hasNoneReady();
    if (idleFor < (this.#options.idleMs ?? this.#context.config().idle_exit ?? Infinity)) return false;
    this.#idleSince = elapsed();
    if (await hasJobs(this.#store, "pending")) return false;
    // Whoever adds a job from here on starts a worker. Whoever added one until now is seen here.
    await this.#lease.keep(false);
    if (!(await hasJobs(this.#store, "pending"))) return true;
    await this.#lease.keep(true);
    return false;
  }

  async #hasNoneReady(): Promise<boolean> {
    await this.#lease.cleared();
    await promoteDelayed(this.#store);
    await this.#exchange();
    return this.#hand.isEmpty;
  }

  async #rest(): Promise<void> {
    if (this.#hand.outcomes.length > 0) return;
    const { jobs, idle_exit: idleExit } = this.#context.config();
    const nextPoll = elapsed() + Math.max(this.#options.sleepMs ?? jobs.sleep, LEAST_POLL_MS);
    const idleEnd = (this.#idleSince ?? Infinity) + (this.#options.idleMs ?? idleExit ?? Infinity);
    const idleReport = (this.#idleSince ?? Infinity) + REPORT_IDLE_AFTER_MS;
    const next = Math.min(
      nextPoll,
      idleEnd,
      this.#nextTending,
      idleReport > elapsed() ? idleReport : Infinity,
    );
    await this.#context.alarm.wait(next - elapsed());
  }

  async #keepClean(signal: AbortSignal): Promise<void> {
    do {
      await cleanUp(this.#store, this.#context.config().jobs.cleanupDays, signal).catch((error) =>
        this.#context.log.note(`old jobs could not be cleaned up: ${asProblem(error).message}`),
      );
      await sleep(HOUR, signal);
    } while (!signal.aborted);
  }
}
