// What `ctl APP run`, `pyrunner` and a driver script have in common.
import { resolve } from "node:path";
import { type Job, jobOf, planOf, type Request } from "../../batch/job.ts";
import { DuplicateJob } from "../../batch/job-files.ts";
import type { Options } from "../../batch/options.ts";
import { projectFolder } from "../../batch/record.ts";
import { PYRUNNER_STATUS, Refusal } from "../../batch/refusal.ts";
import { type Driver, type Finish, runJob } from "../../batch/run.ts";
import { isSettled, isShellTask } from "../../batch/tasks/task.ts";
import type { App, Config } from "../../config/config.ts";
import { configFromSettings } from "../../config/load.ts";
import { UsageProblem } from "../../errors.ts";
import { inForeground } from "../../loop/foreground.ts";
import { noteLine } from "../../log/writer.ts";
import { writeRegardless } from "../../os/files.ts";
import { print } from "../print.ts";
import { formatTable } from "../style.ts";
import { stdoutScreen } from "./screen.ts";

const PYRUNNER_VERSION = "5.3.0";
const ABORTED = 255;

/** Carries out `--abort`, `--revive` or `--dryrun`. False if the job is to be run. */
export function answersWithoutRunning(job: Job): boolean {
  const { options, files, settings } = job;
  const signal = options.abort ? "abort" : options.revive && "revive";
  if (signal) {
    const isIdle = files.tryLock();
    files.unlock();
    if (!isIdle) files.send(signal);
    print(isIdle ? `${files.name} is not running.` : `${files.name} is told to ${signal}.`);
  } else if (settings.dryrun) {
    const rows = planOf(job)
      .tasks.filter((task) => !isSettled(task))
      .map((task) => [
        `${task.id}`,
        task.name,
        isShellTask(task) ? task.arguments[0]! : `${task.module} ${task.worker}`,
      ]);
    print(formatTable(["ID", "TASK", "RUNS"], rows));
  }
  return Boolean(signal) || settings.dryrun;
}

export async function runInForeground(
  app: App,
  config: Config<"batch">,
  job: Job,
  driver?: Driver,
): Promise<Finish> {
  const screen = stdoutScreen();
  const log = {
    write: screen.write,
    note: (text: string) => (screen.status?.(""), writeRegardless(2, noteLine(text))),
  };
  let finish!: Finish;
  await inForeground(
    app,
    config,
    async (context) => ((finish = await runJob(context, job, { screen, driver })), 0),
    { log },
  );
  return finish;
}

/** The job of a project that has no cfg. */
export function jobOfProject(request: Omit<Request, "fallback">): Job {
  const { cwd, options } = request;
  const stateDir = projectFolder(
    resolve(cwd, options.profile ?? "."),
    options.tasks && resolve(cwd, options.tasks),
  );
  return jobOf({ ...request, fallback: { name: "PyrunnerApp", stateDir } });
}

/** Gives pyrunner's exit status: the number of tasks that failed, which must not wrap round to 0. */
export async function runProject(job: Job, driver?: Driver): Promise<number> {
  // The server is the one setting that can be wrong, so its variable is where an error points.
  const app = { name: job.files.name, cfg: "CTL_SMTP", stateDir: job.fallback.stateDir };
  const settings = { kind: "batch", tasks: job.options.tasks ?? "-", smtp: job.env.CTL_SMTP ?? "" };
  const config = configFromSettings(app, settings, job.cwd) as Config<"batch">;
  const { outcome, failed } = await runInForeground(app, config, job, driver);
  return outcome === "aborted"
    ? ABORTED
    : outcome === "success"
      ? 0
      : Math.min(Math.max(failed.length, 1), ABORTED - 1);
}

export function causeOf(error: unknown): keyof typeof PYRUNNER_STATUS {
  if (error instanceof Refusal) return error.cause;
  if (error instanceof UsageProblem) return "value";
  return error instanceof DuplicateJob || (error as NodeJS.ErrnoException).syscall ? "system" : "other";
}

/** Prints the help or the version, if the options ask for one. */
export function answersAtOnce({ help, version }: Options, usage: string): boolean {
  if (help || version) print(help ? usage : `PyRunner v${PYRUNNER_VERSION}`);
  return Boolean(help || version);
}
