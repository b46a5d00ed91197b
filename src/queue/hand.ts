// The jobs that a worker holds: those that run, and the outcomes that it has yet to store.
import type { Config } from "../config/config.ts";
import { formatDuration } from "../config/duration.ts";
import type { Context } from "../loop/kind.ts";
import { retryDelay } from "../run/retry.ts";
import type { Attempt, Result } from "./attempt.ts";
import type { Executor } from "./executor.ts";
import { type Claimed, isOnLastChance, type Outcome } from "./store/exchange.ts";
import { CANCELLED } from "./store/manage.ts";
import { INTERRUPTED } from "./store/upkeep.ts";

const DEFAULT_ATTEMPTS = 3;

export interface Observer {
  onStart?(job: Claimed, pid: number | undefined): void;
  onEnd?(job: Claimed, outcome: Outcome): void;
}

interface Running {
  job: Claimed;
  attempt: Attempt;
  /** Why it was told to stop. */
  fate?: "cancelled" | "lost";
}

function outcomeOf({ job, fate }: Running, result: Result, config: () => Config<"queue">): Outcome {
  const { id, type, attempts } = job;
  if (result.status === "completed") return { id, status: "completed" };
  const { exit } = result;
  if (fate === "cancelled") return { id, status: "failed", message: CANCELLED, exit };
  if (result.status === "stopped")
    return type === null ? { id, status: "failed", message: INTERRUPTED, exit } : { id, status: "returned" };
  const { jobs, retry_delay: first, retry_delay_max: cap } = config();
  const allowed = job.max_attempts ?? (type === null ? 1 : (jobs.maxAttempts ?? DEFAULT_ATTEMPTS));
  const retryMs = attempts < allowed && !result.final ? retryDelay(attempts, first, cap) : undefined;
  return { id, status: "failed", message: result.message, exit, retryMs };
}

export class Hand {
  readonly outcomes: Outcome[] = [];
  readonly #running = new Map<number, Running>();
  readonly #reserved = new Set<number>();
  readonly #context: Context<"queue">;
  readonly #executor: Executor;
  readonly #observer: Observer;
  readonly #onOutcome: () => void;
  #alone: Running | undefined;

  constructor(context: Context<"queue">, executor: Executor, observer: Observer, onOutcome: () => void) {
    this.#context = context;
    this.#executor = executor;
    this.#observer = observer;
    this.#onOutcome = onOutcome;
  }

  get busy(): number {
    return this.#running.size + this.#reserved.size;
  }

  get isEmpty(): boolean {
    return this.busy === 0 && this.outcomes.length === 0;
  }

  roomFor(parallel: number): number {
    return this.#alone ? 0 : Math.max(parallel - this.busy, 0);
  }

  /** Keeps slots for jobs that are about to be started, or given back. */
  reserve(jobs: readonly Claimed[]): void {
    for (const { id } of jobs) this.#reserved.add(id);
  }

  giveBack(jobs: readonly Claimed[]): void {
    for (const { id } of jobs) {
      this.#reserved.delete(id);
      this.outcomes.push({ id, status: "returned" });
    }
  }

  holds(id: number): boolean {
    return this.#running.has(id) || this.outcomes.some((outcome) => outcome.id === id);
  }

  start(jobs: readonly Claimed[]): void {
    if (jobs.length === 0) return;
    const start = this.#executor.forBatch();
    for (const job of jobs) {
      const running: Running = { job, attempt: start(job) };
      this.#reserved.delete(job.id);
      this.#running.set(job.id, running);
      if (isOnLastChance(job)) this.#alone = running;
      this.#observer.onStart?.(job, running.attempt.pid);
      void running.attempt.done.then((result) => this.#end(running, result));
    }
  }

  #end(running: Running, result: Result): void {
    const { job, fate } = running;
    const { log, config } = this.#context;
    this.#running.delete(job.id);
    if (this.#alone === running) this.#alone = undefined;
    if (fate !== "lost") {
      const outcome = outcomeOf(running, result, config);
      this.outcomes.push(outcome);
      if (outcome.status === "failed") {
        const next =
          outcome.retryMs === undefined ? "" : `; it runs again in ${formatDuration(outcome.retryMs)}`;
        log.note(`job ${job.id}${job.type ? ` (${job.type})` : ""} failed: ${outcome.message}${next}`);
      }
      this.#observer.onEnd?.(job, outcome);
    }
    this.#onOutcome();
  }

  cancel(id: number): void {
    const running = this.#running.get(id);
    if (!running || running.fate) return;
    running.fate = "cancelled";
    running.attempt.stop();
  }

  /** Stops jobs that another worker has taken, or may take. By default, all. */
  async drop(ids = [...this.#running.keys()]): Promise<void> {
    for (const id of ids) this.#reserved.delete(id);
    const all = ids.flatMap((id) => this.#running.get(id) ?? []);
    for (const running of all) {
      running.fate = "lost";
      running.attempt.stop();
    }
    await Promise.all(all.map(({ attempt }) => attempt.done));
  }
}
