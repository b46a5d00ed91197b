// What `bgproc`, `ctl APP run` and `ctl APP force` do in the foreground.
import type { App, Config } from "../../config/config.ts";
import { EXIT_FAILED, Problem } from "../../errors.ts";
import type { Job } from "../../jobs/discover.ts";
import { inWords } from "../../jobs/evry.ts";
import { readJobFile } from "../../jobs/job-file.ts";
import { type Manner, type Result, Runner, type RunnerOptions } from "../../jobs/runner.ts";
import { Scheduler } from "../../jobs/scheduler.ts";
import { opensAt } from "../../jobs/stamps.ts";
import { tellOfRun } from "../../loop/channel.ts";
import { inForeground } from "../../loop/foreground.ts";
import type { Context, Log } from "../../loop/kind.ts";
import { print } from "../print.ts";
import type { Flags } from "./flags.ts";

export interface Setting extends RunnerOptions {
  app: App;
  config: Config<"jobs">;
  log?: Log;
}

export const withRunner = (
  { app, config, log }: Setting,
  work: (context: Context<"jobs">) => Promise<number>,
) => inForeground(app, config, work, { log }).finally(() => tellOfRun(app.stateDir));

export const runOne = (setting: Setting, job: Job, manner: Manner, statusOf: (result: Result) => number) =>
  withRunner(setting, async (context) => {
    const file = readJobFile(job);
    if (!file) throw new Problem(job.path, "there is no such file", "Check the path");
    if (file.problem !== undefined) throw Problem.relayed(file.problem, EXIT_FAILED);
    if (file.warning) context.log.note(file.warning);
    using runner = new Runner(context, setting);
    const result = await runner.run(job, file, manner);
    if (result) return statusOf(result);
    throw new Problem(job.name, "this job is running already", "Wait until it has ended");
  });

/** Exits 1 if a job that it ran failed, or one could not be run. */
export const runPass = (setting: Setting, jobs: readonly Job[], { mode, parallel }: Flags) =>
  withRunner(setting, async (context) => {
    let failed = false;
    using scheduler = new Scheduler(context, {
      ...setting,
      parallel,
      vars: { ...setting.vars, ...(mode === "debug" && { EVRY_DEBUG: "1" }) },
      onResult(job, result) {
        if (!result) setting.narrate?.(`job ${job.name} is left to another runner`);
        failed ||= result?.run?.result === "failed";
      },
    });
    await (
      await scheduler.pass(jobs)
    ).done;
    if (mode !== "report") return failed || scheduler.hasTrouble ? EXIT_FAILED : 0;
    for (const gate of scheduler.gates)
      print(`${gate.tag} - ${inWords(Math.max((opensAt(gate) ?? 0) - Date.now() - 1, 0))}`);
    return 0;
  });
