// Running one job: alone, with its attempts, its record and its hook.
import { formatDuration, MINUTE, SECOND } from "../config/duration.ts";
import { LogWriter } from "../log/writer.ts";
import type { Context } from "../loop/kind.ts";
import { rotationOf } from "../loop/output.ts";
import { identify } from "../os/processes.ts";
import type { Env } from "../os/spawn.ts";
import { elapsed, sleep } from "../os/wait.ts";
import { type Exit, exitStatus } from "../run/exit.ts";
import { ChildOutput } from "../run/output.ts";
import { retryDelay } from "../run/retry.ts";
import { dueAfter, isoTime } from "../run/schedule.ts";
import type { Job } from "./discover.ts";
import { withTools } from "./environment.ts";
import { type Flight, FlightFile, flightPath } from "./flight.ts";
import { gatesOf, type Runnable } from "./job-file.ts";
import { type JobRecord, lastRunOf, logOf, readRecord, recordsOf, type Run, writeRecord } from "./records.ts";
import { type Recovery, settle } from "./recovery.ts";
import { type Gate, undoClaim } from "./stamps.ts";
import { ToolServer } from "./tool-server.ts";
import { Witness } from "./witness.ts";

export interface RunnerOptions {
  /** Laid over the app's environment. */
  vars?: Env;
  /** Told of each run's start and success. Failures go to the log's `note`. */
  narrate?: ((text: string) => void) | undefined;
}

export interface Manner {
  /** Its gates open whether or not they are due. */
  force?: boolean;
  /** It has the caller's stdin and stdout. */
  attached?: boolean;
}

export interface Result {
  /** Undefined if it was not due. */
  run: Run | undefined;
  /** Its last run, this or an earlier one, failed. */
  failing: boolean;
  /** As bash gave it. */
  status: number;
  /** The gates that it asked. */
  gates: Gate[];
}

interface Errand extends Manner {
  job: Job;
  file: Runnable;
  flight: FlightFile;
  recordPath: string;
  log: LogWriter;
}

export class Runner implements Disposable {
  readonly #context: Context<"jobs">;
  readonly #options: RunnerOptions;
  readonly #tools = new ToolServer();
  readonly #envs = new WeakMap<Env, Env>();
  readonly #self = identify(process.pid)!;
  #serial = 0;

  constructor(context: Context<"jobs">, options: RunnerOptions = {}) {
    this.#context = context;
    this.#options = options;
  }

  get recovery(): Recovery {
    return { graceMs: this.#context.config().stop_timeout, note: this.#context.log.note };
  }

  /** Undefined if another runner has the job. */
  async run(job: Job, file: Runnable, manner: Manner = {}): Promise<Result | undefined> {
    const context = this.#context;
    using flight = FlightFile.take(flightPath(job));
    if (!flight) return undefined;
    await settle(flight, this.recovery);
    const config = context.config();
    const recordPath = recordsOf(context.app, config)(job);
    if (file.cron && !manner.force && !manner.attached) {
      // Another runner may have made this run since it was seen to be due.
      const { scheduled = 0 } = readRecord(recordPath);
      if (dueAfter(scheduled)(file) > Date.now()) return undefined;
    }
    const rotation = rotationOf(config);
    const log = new LogWriter({ logfile: logOf(recordPath), rotation, timestamps: config.log_timestamps });
    for (let attempt = 1; ; attempt++) {
      const { retry, ...result } = await this.#attempt(
        { ...manner, job, file, flight, recordPath, log },
        attempt,
      );
      if (retry) await sleep(retryDelay(attempt, SECOND, MINUTE), context.stopping);
      if (!retry || context.stopping.aborted) return result;
    }
  }

  async #execute({ job, file, log, attached }: Errand, tag: string, witness: Witness): Promise<Exit> {
    const context = this.#context;
    const config = context.config();
    const tools = this.#tools;
    tools.open();
    const env = this.#envs.getOrInsertComputed(config.env, (base) =>
      withTools({ ...base, ...this.#options.vars }, tools.folder),
    );
    const output = new ChildOutput((bytes) => {
      witness.hear(bytes);
      log.write(bytes);
      context.log.write(bytes);
    });
    const child = context.run({
      command: ["bash", "--", job.path],
      shell: true,
      env,
      vars: { CTL_TOOLS_RUN: tag },
      ...(attached ? { stdin: 0, stdout: 1, terminal: true } : { stdout: output.fd }),
      timeoutMs: file.timeout ?? config.timeout,
      leftovers: "keep",
      tag,
    });
    output.handedOver();
    using _ = child.pid ? tools.serve(tag, child.pid, witness.answer) : undefined;
    const exit = await child.done;
    output.finish(() => log.release());
    return exit;
  }

  async #attempt(errand: Errand, attempt: number): Promise<Result & { retry: boolean }> {
    const { job, file, recordPath, log } = errand;
    const context = this.#context;
    const before = readRecord(recordPath, file.edition);
    const began = elapsed();
    const flight: Flight = {
      version: 1,
      name: job.name,
      record: recordPath,
      runner: this.#self,
      owner: context.owner,
      tag: `job.${process.pid}.${++this.#serial}`,
      started: Date.now(),
      attempt,
      isRun: false,
      claims: [],
    };
    const tell = (text: string, say = this.#options.narrate) => {
      log.note(`job ${job.name} ${text}`);
      say?.(`job ${job.name} ${text}`);
    };
    const becomeRun = () => {
      if (!flight.isRun) tell(attempt > 1 ? `started again (attempt ${attempt})` : "started");
      flight.isRun = true;
    };
    if (!file.gated && !before.gates?.length) becomeRun();
    errand.flight.write(flight);
    const witness = new Witness(errand.force === true, (claim) => {
      becomeRun();
      flight.claims.push(claim);
      errand.flight.write(flight, { durable: true });
    });

    const exit = await this.#execute(errand, flight.tag, witness);
    const run: Run = {
      started: isoTime(flight.started),
      duration_ms: Math.round(elapsed() - began),
      ...witness.judge(exit, job.path, file, context.stopping.aborted),
      attempt,
      error: witness.error,
    };
    const isRun = witness.isRun(file);
    const failed = run.result === "failed";
    const retry = isRun && failed && attempt < (file.attempts ?? 1);
    // One that was killed from outside gets one more go, and not one at every pass.
    const wasKilled = exit.type === "signalled" && !exit.cause && before.runs.at(-1)?.reason !== run.reason;
    const isStillDue = retry || wasKilled || run.result === "interrupted";
    if (isStillDue) flight.claims.toReversed().forEach(undoClaim);
    const gates = [...witness.gates.values()];
    const spelt = new Set(gatesOf(file, context.config()).map(({ stamp, ms }) => `${ms} ${stamp}`));
    const isComputed = gates.some(({ stamp, ms }) => !spelt.has(`${ms} ${stamp}`));
    const record: JobRecord = {
      ...before,
      runs: isRun ? [...before.runs, run] : before.runs,
      ...(file.cron && !isStillDue && { scheduled: Date.now() }),
      gates: isComputed ? gates : before.gates,
      stumble: failed && !isRun ? run : undefined,
    };
    if (JSON.stringify(record) !== JSON.stringify(before))
      writeRecord(recordPath, record, { durable: file.cron !== undefined });
    errand.flight.unsettled = undefined;

    // A guard that fails at every pass is reported once.
    const isNews = isRun || (failed && before.stumble?.reason !== run.reason);
    const ending = `${run.reason} after ${formatDuration(run.duration_ms!)}`;
    if (isNews) tell(ending, run.result === "ok" ? this.#options.narrate : context.log.note);
    else if (flight.isRun) tell("was not due");
    log.release();
    if (isNews && failed && !retry)
      await context.hook("on_failure", { job: job.name, exit: run.exit!, reason: run.reason });
    return {
      run: isRun || run.result !== "ok" ? run : undefined,
      failing: lastRunOf(record)?.result === "failed",
      status: exitStatus(exit),
      gates,
      retry,
    };
  }

  [Symbol.dispose](): void {
    this.#tools[Symbol.dispose]();
  }
}
