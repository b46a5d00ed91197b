// Which jobs to run, and when: at each pass, and between passes at the moment that one falls due.
import type { Config } from "../config/config.ts";
import { SECOND } from "../config/duration.ts";
import { asProblem, Problem } from "../errors.ts";
import type { Context } from "../loop/kind.ts";
import { believable, dueAfter, waitUntil } from "../run/schedule.ts";
import type { Job } from "./discover.ts";
import { defeatsProof } from "./environment.ts";
import { gatesOf, type JobFile, readJobFile, type Runnable } from "./job-file.ts";
import { lastRunOf, readRecord, recordsOf, writeRecord } from "./records.ts";
import { settleAbandoned } from "./recovery.ts";
import { type Result, Runner, type RunnerOptions } from "./runner.ts";
import { type Gate, opensAt } from "./stamps.ts";

/** Keeps `evry 0s` from eating a core. */
const LEAST_PERIOD_MS = SECOND;

interface Entry {
  job: Job;
  file?: JobFile | undefined;
  /** Those that it asked when it last ran, or would have. */
  gates: Gate[];
  wakeAt: number;
  /** Set while it waits for a slot, or runs. */
  busy?: PromiseWithResolvers<void> | undefined;
  /** Why it could not be run. */
  trouble?: string | undefined;
}

export interface SchedulerOptions extends RunnerOptions {
  /** In place of the cfg's. */
  parallel?: number | undefined;
  /** Called when the first job starts, and whenever one has ended. */
  onChange?: () => void;
  /** `result` is undefined if another runner had the job. */
  onResult?: (job: Job, result: Result | undefined) => void;
}

export class Scheduler implements Disposable {
  /** The names of the jobs that cannot be run, or whose last run failed. */
  readonly failed = new Set<string>();
  readonly #context: Context<"jobs">;
  readonly #options: SchedulerOptions;
  readonly #runner: Runner;
  #entries = new Map<string, Entry>();
  readonly #waiting = { woken: new Set<Entry>(), passed: new Set<Entry>() };
  readonly #running = new Set<Entry>();
  #nextWake = Infinity;
  #lastStart = 0;
  #said = new Set<string>();
  #saidLastPass = new Set<string>();

  constructor(context: Context<"jobs">, options: SchedulerOptions = {}) {
    this.#context = context;
    this.#options = options;
    this.#runner = new Runner(context, options);
  }

  get isBusy(): boolean {
    return this.#running.size > 0;
  }

  get hasTrouble(): boolean {
    return this.#entries.values().some(({ trouble }) => trouble);
  }

  get gates(): Gate[] {
    return [...this.#entries.values()].flatMap(({ gates }) => gates);
  }

  /** No job falls due before this. */
  get nextWake(): number {
    return this.#nextWake;
  }

  /** Brings `failed` up to date with what other runners have done, and with jobs that have gone. */
  rereadRecords(): void {
    const recordOf = recordsOf(this.#context.app, this.#context.config());
    this.failed.clear();
    for (const { job, file, trouble } of this.#entries.values()) {
      if (trouble || (file && lastRunOf(readRecord(recordOf(job), file.edition))?.result === "failed"))
        this.failed.add(job.name);
    }
  }

  /** Says so if other jobs wait while every slot has been held since before `time`. */
  jamSince(time: number): string | undefined {
    const waiting = this.#waiting.woken.size + this.#waiting.passed.size;
    if (waiting === 0 || this.#lastStart >= time) return undefined;
    const holders = Array.from(this.#running, ({ job }) => job.name).join(", ");
    return new Problem(
      holders,
      "these hold every slot, and other jobs wait",
      "Set a `timeout`, or raise `parallel`",
    ).message;
  }

  /** Logs a message, unless the last pass did. */
  sayOnce(message: string): void {
    if (!this.#said.has(message) && !this.#saidLastPass.has(message)) this.#context.log.note(message);
    this.#said.add(message);
  }

  /** Starts what is due of these jobs, and forgets all others. `done` resolves when those have ended. */
  async pass(jobs: readonly Job[]): Promise<{ done: Promise<unknown> }> {
    [this.#saidLastPass, this.#said] = [this.#said, new Set()];
    await settleAbandoned(this.#runner.recovery).catch((error) => this.sayOnce(asProblem(error).message));
    const known = this.#entries;
    this.#entries = new Map(
      jobs.map((job) => [
        job.file,
        Object.assign(known.get(job.file) ?? { gates: [], wakeAt: Infinity }, { job }),
      ]),
    );
    const entries = [...this.#entries.values()];
    this.#consider(entries, this.#waiting.passed);
    return { done: Promise.all(entries.flatMap(({ busy }) => busy?.promise ?? [])) };
  }

  /** Starts each job as it falls due, until `nextPass()` has come. False if the app is stopping. */
  async wakeUntil(nextPass: () => number): Promise<boolean> {
    const { alarm, stopping } = this.#context;
    while (await waitUntil(() => Math.min(nextPass(), this.nextWake), alarm, stopping)) {
      const now = Date.now();
      this.#consider(
        [...this.#entries.values()].filter(({ wakeAt }) => wakeAt <= now),
        this.#waiting.woken,
      );
      if (nextPass() <= now) return true;
    }
    return false;
  }

  /** Resolves when the jobs in hand have ended. */
  async finish(): Promise<void> {
    await Promise.all(Array.from(this.#running, ({ busy }) => busy!.promise));
  }

  #consider(entries: readonly Entry[], line: Set<Entry>): void {
    const config = this.#context.config();
    const maySkip = !defeatsProof({ ...config.env, ...this.#options.vars });
    for (const entry of entries) {
      if (entry.busy) continue;
      entry.wakeAt = Infinity;
      try {
        if (!this.#isDue(entry, config, maySkip)) continue;
        entry.busy = Promise.withResolvers();
        line.add(entry);
      } catch (error) {
        this.#troubled(entry, asProblem(error, entry.job.path).message);
      }
    }
    this.#nextWake = this.#entries.values().reduce((first, { wakeAt }) => Math.min(first, wakeAt), Infinity);
    this.#fillSlots();
  }

  #troubled(entry: Entry, message: string): void {
    this.sayOnce(message);
    if (entry.trouble !== message)
      void this.#context.hook("on_failure", { job: entry.job.name, exit: 1, reason: message });
    entry.trouble = message;
    this.failed.add(entry.job.name);
  }

  /** Undefined if it has gone, or cannot be run. */
  #reread(entry: Entry): Runnable | undefined {
    const file = (entry.file = readJobFile(entry.job, entry.file));
    if (file?.problem === undefined) return file;
    this.#troubled(entry, file.problem);
    return undefined;
  }

  #isDue(entry: Entry, config: Config<"jobs">, maySkip: boolean): boolean {
    const known = entry.file;
    const file = this.#reread(entry);
    // bash is stricter than the parser, so it gets to see each edit at once.
    const isEdited = known !== undefined && known !== file;
    if (!file) return false;
    if (file.warning) this.sayOnce(file.warning);
    let due = 0;
    if (file.cron) due = this.#nextScheduled(entry.job, file, config);
    else if (file.onlyGates && maySkip && !isEdited) {
      entry.gates = gatesOf(file, config);
      due = Math.min(...entry.gates.map((gate) => opensAt(gate) ?? 0));
    }
    if (due <= Date.now()) return true;
    entry.wakeAt = due;
    entry.trouble = undefined;
    return false;
  }

  /** The first time that a schedule is seen, it begins. */
  #nextScheduled(job: Job, file: Runnable, config: Config<"jobs">): number {
    const path = recordsOf(this.#context.app, config)(job);
    const record = readRecord(path);
    const from = believable(record.scheduled ?? Date.now(), file);
    if (from !== record.scheduled) writeRecord(path, { ...record, scheduled: from });
    return dueAfter(from)(file);
  }

  #fillSlots(): void {
    const parallel = this.#options.parallel ?? this.#context.config().parallel;
    const wasBusy = this.isBusy;
    for (const line of [this.#waiting.woken, this.#waiting.passed]) {
      for (const entry of line) {
        const isDropped = this.#context.stopping.aborted || this.#entries.get(entry.job.file) !== entry;
        if (!isDropped && this.#running.size >= parallel) break;
        line.delete(entry);
        // It may have been edited or removed while it waited.
        const file = isDropped ? undefined : this.#reread(entry);
        if (file) void this.#run(entry, file);
        else this.#release(entry);
      }
    }
    if (this.isBusy && !wasBusy) this.#options.onChange?.();
  }

  async #run(entry: Entry, file: Runnable): Promise<void> {
    this.#running.add(entry);
    const began = (this.#lastStart = Date.now());
    try {
      const result = await this.#runner.run(entry.job, file);
      const config = this.#context.config();
      entry.trouble = undefined;
      if (result?.failing) this.failed.add(entry.job.name);
      else if (result) this.failed.delete(entry.job.name);
      this.#options.onResult?.(entry.job, result);
      const spelt = gatesOf(file, config);
      entry.gates = result?.gates ?? spelt;
      // A gate that a guard kept it from, or that another runner is at, waits for the next pass.
      const unreached = spelt.map(opensAt);
      const times = file.cron
        ? [result && this.#nextScheduled(entry.job, file, config)]
        : [...(result?.gates.map(opensAt) ?? []), ...unreached.filter((at) => at! > began)];
      const first = Math.min(...times.map((at) => at ?? Infinity));
      entry.wakeAt = result?.run ? Math.max(first, began + LEAST_PERIOD_MS) : first;
      if (entry.wakeAt < this.#nextWake) this.#context.alarm.ring();
      this.#nextWake = Math.min(this.#nextWake, entry.wakeAt);
    } catch (error) {
      this.#troubled(entry, asProblem(error, entry.job.path).message);
    }
    this.#release(entry);
    this.#running.delete(entry);
    this.#fillSlots();
    this.#options.onChange?.();
  }

  #release(entry: Entry): void {
    entry.busy!.resolve();
    entry.busy = undefined;
  }

  [Symbol.dispose](): void {
    this.#runner[Symbol.dispose]();
  }
}
