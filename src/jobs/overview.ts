// What `list` shows. It reads files, and runs and writes nothing.
import type { App, Config } from "../config/config.ts";
import { dueAfter, isoTime } from "../run/schedule.ts";
import { discover, type Job, rootsOf } from "./discover.ts";
import { abandonedRun, flights } from "./flight.ts";
import { gatesOf, readJobFile, type Runnable } from "./job-file.ts";
import { type JobRecord, lastRunOf, logOf, readRecord, recordsOf, type Run } from "./records.ts";
import { opensAt } from "./stamps.ts";

export interface JobOverview {
  job: string;
  path: string;
  /** When the run that is under way began. Times are ISO. */
  running_since: string | null;
  /** When the last finished run began. The next five are of that run too. */
  last_run: string | null;
  result: Run["result"] | null;
  duration_ms: number | null;
  exit: number | null;
  reason: string | null;
  /** The last message that it gave to `send-error`. */
  error: string | null;
  /** Not in the future if it is due. Null if it runs at every pass, or only bash can tell. */
  next_due: string | null;
  /** Why the file cannot be run. */
  problem: string | null;
  /** The output of its runs. */
  logfile: string;
}

function nextDue(file: Runnable, record: JobRecord, config: Config<"jobs">): number | undefined {
  if (file.cron) return dueAfter(record.scheduled ?? Date.now())(file);
  const gates = (!file.onlyGates && record.gates) || gatesOf(file, config);
  return gates.length > 0 ? Math.min(...gates.map((gate) => opensAt(gate) ?? Date.now())) : undefined;
}

/** One row for each of the app's jobs, or for those given. */
export function overview(
  app: App,
  config: Config<"jobs">,
  jobs: readonly Job[] = discover(rootsOf(config)).jobs,
): JobOverview[] {
  const recordOf = recordsOf(app, config);
  const underWay = new Map(flights().map((each) => [each.flight.record, each]));
  return jobs.flatMap((job) => {
    const file = readJobFile(job);
    if (!file) return [];
    const path = recordOf(job);
    const record = readRecord(path, file.edition);
    const { flight, abandoned } = underWay.get(path) ?? {};
    const cutShort = abandoned && flight?.isRun ? abandonedRun(flight) : undefined;
    const last = cutShort ?? lastRunOf(record);
    const due =
      file.problem === undefined ? (cutShort ? Date.now() : nextDue(file, record, config)) : undefined;
    return {
      job: job.name,
      path: job.file,
      running_since: flight && !abandoned ? isoTime(flight.started) : null,
      last_run: last?.started ?? null,
      result: last?.result ?? null,
      duration_ms: last?.duration_ms ?? null,
      exit: last?.exit ?? null,
      reason: last?.reason ?? null,
      error: last?.error ?? null,
      next_due: due === undefined ? null : isoTime(due),
      problem: file.problem ?? null,
      logfile: logOf(path),
    };
  });
}
