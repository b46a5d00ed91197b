import { formatDuration } from "../../config/duration.ts";
import { discover, rootsOf } from "../../jobs/discover.ts";
import { type JobOverview, overview } from "../../jobs/overview.ts";
import type { Verb } from "../command.ts";
import { parseOnlyOptions } from "../options.ts";
import { print, printError, printJson } from "../print.ts";
import { age } from "../status.ts";
import { type Cell, formatTable } from "../style.ts";

function resultOf({ running_since: since, problem, result, reason, error }: JobOverview): Cell {
  if (since) return { text: `running for ${age(since)}`, tone: "yellow" };
  if (problem) return { text: `cannot run: ${problem}`, tone: "red" };
  if (!result) return "-";
  const text = (result === "failed" ? `failed: ${reason}` : result) + (error ? ` (${error})` : "");
  return { text, tone: result === "failed" ? "red" : result === "ok" && !error ? "green" : "yellow" };
}

function dueOf({ next_due: due, problem }: JobOverview): string {
  if (!due) return problem ? "-" : "each pass";
  return Date.parse(due) <= Date.now() ? "now" : `in ${age(due)}`;
}

export const list: Verb<"jobs"> = (app, config, args) => {
  const { json } = parseOnlyOptions(`ctl ${app.name} list`, args, { json: { type: "boolean" } });
  const found = discover(rootsOf(config));
  found.problems.forEach(printError);
  const jobs = overview(app, config, found.jobs);
  if (json) printJson(jobs);
  else if (jobs.length === 0) print(`No jobs yet. Put .job files in ${config.dirs.join(" or ")}.`);
  else {
    const rows = jobs.map((job) => [
      job.job,
      job.last_run ? `${age(job.last_run)} ago` : "never",
      job.duration_ms === null ? "-" : formatDuration(job.duration_ms),
      dueOf(job),
      resultOf(job),
    ]);
    print(formatTable(["JOB", "LAST RUN", "TOOK", "NEXT DUE", "RESULT"], rows));
  }
  return 0;
};
