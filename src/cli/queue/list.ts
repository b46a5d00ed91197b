import { formatDuration } from "../../config/duration.ts";
import { clip, integer, oneOf } from "../../config/values.ts";
import { STATUSES } from "../../queue/job.ts";
import { isPaused, type Job, listJobs, readStats } from "../../queue/store/read.ts";
import { shellQuote } from "../../run/shell.ts";
import { LINES_OPTION, parseOnlyOptions, readOption } from "../options.ts";
import { print, printError, printJson } from "../print.ts";
import { age } from "../status.ts";
import { formatTable, type Tone } from "../style.ts";
import { withStore } from "./open.ts";

const SHOWN = { table: 50, json: 10_000, most: 1_000_000 };
const WIDEST_CELL = 60;
const TONES: Record<Job["status"], Tone> = {
  pending: "dim",
  processing: "yellow",
  completed: "green",
  failed: "red",
};

function whatOf({ type, payload, command }: Job): string {
  if (type !== null) return `${type} ${JSON.stringify(payload ?? {})}`;
  return Array.isArray(command) ? command.map(shellQuote).join(" ") : `${command}`;
}

function noteOf({ status, run_at: runAt, after, error_message: message }: Job): string {
  const waits = status === "pending" && [after && `after ${after}`, runAt && `in ${age(runAt)}`];
  return [...(waits || []), message].filter(Boolean).join("; ");
}

function rowOf(job: Job) {
  const { status, started_at: started, finished_at: finished } = job;
  const took =
    started && status !== "pending" && (finished ? Date.parse(finished) : Date.now()) - Date.parse(started);
  return [
    `${job.id}`,
    { text: status, tone: TONES[status] },
    `${age(job.created_at)} ago`,
    typeof took === "number" ? formatDuration(took) : "-",
    clip(whatOf(job), WIDEST_CELL),
    noteOf(job).slice(0, 3 * WIDEST_CELL),
  ];
}

export const list = withStore("list", async ({ store }, args, where) => {
  const text = { type: "string" } as const;
  const {
    json,
    type,
    lines,
    status: wanted,
  } = parseOnlyOptions(where, args, { ...LINES_OPTION, status: text, type: text, json: { type: "boolean" } });
  const status = readOption(where, "--status ", wanted, oneOf(...STATUSES));
  const limit = readOption(where, "-n ", lines, integer(1, SHOWN.most)) ?? SHOWN[json ? "json" : "table"];
  const found = await listJobs(store, { status, type, limit: limit + 1 });
  const jobs = found.slice(0, limit).toReversed();
  if (json) printJson(jobs);
  else
    print(
      jobs.length > 0
        ? formatTable(["ID", "STATUS", "ADDED", "TOOK", "JOB", "NOTE"], jobs.map(rowOf))
        : "No jobs.",
    );
  if (found.length > limit && lines === undefined)
    printError(`These are the newest ${limit}. See others with -n N or --status STATUS.`);
  if (!json && (await isPaused(store))) printError("The queue is paused.");
  return 0;
});

export const stats = withStore("stats", async ({ store }, args, where) => {
  const { json } = parseOnlyOptions(where, args, { json: { type: "boolean" } });
  const counts = await readStats(store);
  if (json) printJson(counts);
  else print(STATUSES.map((status) => `${status.padEnd(10)}  ${counts[status]}`).join("\n"));
  if (!json && (await isPaused(store))) printError("The queue is paused.");
  return 0;
});
