// Runs a graph. It acts only when something happens: a task ends, a wait is over, or it is told to.
import { after, elapsed } from "../os/wait.ts";
import type { Attempt, Verdict } from "./attempt.ts";
import type { Graph } from "./graph.ts";
import { isSettled, type Task, type TaskState } from "./tasks/task.ts";

/** With no limit on tasks, those that have ended must get their turn between launches. */
const LAUNCHES_A_TURN = 16;

export interface EngineOptions {
  /** The most tasks at once. */
  limit: number;
  /** The least time between launches. */
  gapMs: number;
  start(task: Task, attempt: number): Attempt;
  /** Called before anything follows from the change. If it throws, the run stops. */
  onChange(task: Task, was: TaskState, verdict?: Verdict): void;
}

export class Engine {
  readonly #graph: Graph;
  readonly #options: EngineOptions;
  /** How many parents each task still waits for. A skipped task waits too, which keeps the order through it. */
  readonly #waitingFor: Map<Task, number>;
  readonly #ready = new Set<Task>();
  readonly #running = new Map<Task, Attempt>();
  /** Each with the way to cancel its wait. */
  readonly #retrying = new Map<Task, () => void>();
  readonly #attempts = new Map<Task, number>();
  /** A failure above them has been passed down. */
  readonly #doomed = new Set<Task>();
  readonly #ended = Promise.withResolvers<void>();
  #cancelPause: (() => void) | undefined;
  #stopping = false;
  #fault: unknown;

  constructor(graph: Graph, options: EngineOptions) {
    this.#graph = graph;
    this.#options = options;
    this.#waitingFor = new Map(graph.tasks.map((task) => [task, task.parents.length]));
  }

  run(): Promise<void> {
    this.#release(this.#graph.tasks.filter(({ parents }) => parents.length === 0));
    this.#advance();
    return this.#ended.promise;
  }

  /** Starts nothing more. */
  stop(): void {
    this.#stopping = true;
    this.#advance();
  }

  abort(): void {
    for (const attempt of this.#running.values()) attempt.stop();
    this.stop();
  }

  /** Gives the failed tasks, and those that they held back, fresh tries. */
  revive(): void {
    if (this.#stopping) return;
    this.#doomed.clear();
    for (const task of this.#graph.tasks) {
      if (task.state !== "failed" && task.state !== "defaulted") continue;
      if (task.state === "failed") this.#ready.add(task);
      this.#attempts.delete(task);
      task.failure = undefined;
      this.#change(task, "pending");
    }
    this.#advance();
  }

  #change(task: Task, state: TaskState, verdict?: Verdict): void {
    const was = task.state;
    task.state = state;
    try {
      this.#options.onChange(task, was, verdict);
    } catch (error) {
      this.#fault ??= error;
      this.#stopping = true;
    }
  }

  /** These wait for nothing more. */
  #release(tasks: Task[]): void {
    for (const task of tasks) {
      if (!isSettled(task)) this.#ready.add(task);
      for (const child of isSettled(task) ? this.#graph.childrenOf(task) : []) {
        const left = this.#waitingFor.get(child)! - 1;
        this.#waitingFor.set(child, left);
        if (left === 0) tasks.push(child);
      }
    }
  }

  #doom(failed: Task): void {
    const below = [failed];
    for (const task of below) {
      if (task.state === "pending") this.#change(task, "defaulted");
      for (const child of this.#graph.childrenOf(task)) {
        if (!this.#doomed.has(child)) below.push(child);
        this.#doomed.add(child);
      }
    }
  }

  #advance(): void {
    const { limit, gapMs } = this.#options;
    let launches = 0;
    for (const task of this.#ready) {
      if (this.#stopping || this.#cancelPause || this.#running.size >= limit) break;
      this.#launch(task);
      if (gapMs > 0 || ++launches === LAUNCHES_A_TURN)
        this.#cancelPause = after(gapMs, () => ((this.#cancelPause = undefined), this.#advance()));
    }
    if (this.#running.size > 0 || (!this.#stopping && this.#ready.size + this.#retrying.size > 0)) return;
    for (const cancel of [this.#cancelPause, ...this.#retrying.values()]) cancel?.();
    this.#stopping = true;
    if (this.#fault) this.#ended.reject(this.#fault);
    else this.#ended.resolve();
  }

  #launch(task: Task): void {
    const number = (this.#attempts.get(task) ?? 0) + 1;
    const began = elapsed();
    this.#attempts.set(task, number);
    this.#ready.delete(task);
    this.#change(task, "running");
    const attempt = this.#options.start(task, number);
    this.#running.set(task, attempt);
    void attempt.done.then((verdict) => {
      this.#running.delete(task);
      task.elapsedMs += elapsed() - began;
      this.#conclude(task, verdict, number);
      this.#advance();
    });
  }

  #conclude(task: Task, verdict: Verdict, number: number): void {
    task.failure = verdict.state === "failed" ? verdict.failure : undefined;
    if (verdict.state === "failed" && !verdict.final && number < task.attempts) {
      this.#change(task, "pending", verdict);
      const retry = () => (this.#retrying.delete(task), this.#ready.add(task), this.#advance());
      this.#retrying.set(task, after(task.retryWaitMs, retry));
    } else {
      this.#change(task, verdict.state, verdict);
      if (verdict.state === "completed") this.#release([task]);
      else this.#doom(task);
    }
  }
}
