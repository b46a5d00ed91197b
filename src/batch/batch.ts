// `kind = batch`: one run, or one at each `cron` time.
import type { App, Config } from "../config/config.ts";
import { counted } from "../config/values.ts";
import { asProblem } from "../errors.ts";
import type { Context, Kind } from "../loop/kind.ts";
import { failuresOf } from "../loop/status.ts";
import { dueAfter, isoTime, lastScheduledRun, recordScheduledRun, waitUntil } from "../run/schedule.ts";
import { type Job, jobOf, variablesOf } from "./job.ts";
import type { Options } from "./options.ts";
import { listedGraph } from "./overview.ts";
import { readRecord, type RunRecord } from "./record.ts";
import { runJob } from "./run.ts";
import { processFileAt } from "./tasks/read.ts";

/** The job of a cfg. `typed` beats the cfg, which beats the profile. */
export function jobOfApp(app: App, config: Config<"batch">, where: string, typed: Options): Job {
  const { profile, parallel, cwd } = config;
  const tasks = typed.tasks ?? config.tasks;
  const options = {
    profile,
    tasks,
    serde: processFileAt(tasks).format,
    ...(parallel !== undefined && { max_procs: `${parallel}` }),
    ...typed,
  };
  const env = { ...config.env, ...variablesOf(options, config.env, cwd) };
  return jobOf({ where, options, cwd, env, fallback: app });
}

function failureOf({ end }: RunRecord): string | null {
  if (!end || end.outcome === "success" || end.stopped) return null;
  const names = end.results.filter(({ state }) => state === "failed").map(({ name }) => name);
  if (names.length === 0) return "its last run was aborted";
  return failuresOf("task", names, names.length);
}

/** Gives why it failed, if it did. */
async function runOnce(context: Context<"batch">, resume: boolean): Promise<string | null> {
  const { app, log } = context;
  const job = jobOfApp(app, context.config({ anew: true }), app.cfg, resume ? { restart: "true" } : {});
  await runJob(context, job, {
    byLoop: true,
    screen: { write: (content) => log.write(Buffer.from(content)), style: (text) => text },
    onBegin(count) {
      const what = `${resume ? "resumed" : "started"} (pid ${process.pid}) with ${counted(count, "task")} to run`;
      log.note(`${app.name} ${what}`);
      context.report({ state: "running", next_run: null });
      context.started({ ok: true, message: what });
    },
  });
  return failureOf(readRecord(app.stateDir)!);
}

export const batch: Kind<"batch"> = async (context) => {
  const { app, interrupted, stopping } = context;
  // These are needed hours from now, by when an upgrade may have replaced their files.
  await Promise.all([import("./archive.ts"), import("./mail.ts")]);
  const record = readRecord(app.stateDir);
  let resume = record?.byLoop === true && (!record.end || record.end.stopped);
  if (!context.config().cron) {
    // A loop that was killed on its way out has had its run.
    const hasRun =
      !resume &&
      record?.runner.pid === interrupted?.loop.pid &&
      record?.runner.start === interrupted?.loop.start;
    const failing = record && hasRun ? failureOf(record) : await runOnce(context, resume);
    context.report({ failing });
    return failing ? 1 : 0;
  }

  listedGraph(context.config());
  const ended = record?.byLoop && record.end ? Date.parse(record.end.at) : 0;
  let last = Math.max(lastScheduledRun(app.stateDir), ended);
  const reportLastRun = (latest: RunRecord | undefined) =>
    context.report({ failing: latest ? failureOf(latest) : null });
  reportLastRun(record);
  context.onRequest(() => reportLastRun(readRecord(app.stateDir)));
  for (; ; resume = false) {
    const dueFor = dueAfter(last);
    const due = () => {
      const at = context.config().cron ? dueFor(context.config()) : Infinity;
      if (at <= Date.now()) return at;
      context.report({ state: "waiting", next_run: isoTime(at) });
      context.started({ ok: true, message: `started, and waits for its next run at ${isoTime(at)}` });
      return at;
    };
    if (!resume && !(await waitUntil(due, context.alarm, stopping))) return 0;
    const failing = await runOnce(context, resume).catch(async (error) => {
      const { message } = asProblem(error, app.name);
      context.log.note(message);
      context.started({ ok: false, message });
      await context.hook("on_failure", { exit: 1, reason: message });
      return message;
    });
    context.report({ failing });
    if (stopping.aborted) return 0;
    last = recordScheduledRun(app.stateDir);
  }
};
