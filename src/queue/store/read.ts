// Looking at a queue. None of this reads more rows as finished jobs pile up.
import { MINUTE } from "../../config/duration.ts";
import { UsageProblem } from "../../errors.ts";
import type { Command } from "../job.ts";
import type { JobStatus, Stats } from "../types.ts";
import type { Store } from "./database.ts";

/** A job as `list --json` prints it. Times are ISO. A command's environment is never shown. */
export interface Job {
  id: number;
  status: JobStatus;
  type: string | null;
  /** As text, if what some program inserted is not JSON. */
  payload: unknown;
  /** An exact argv, or a shell line. */
  command: string[] | string | null;
  cwd: string | null;
  priority: number;
  attempts: number;
  max_attempts: number | null;
  key: string | null;
  after: number | null;
  exit_code: number | null;
  error_message: string | null;
  /** Where its last attempt ran. */
  host: string | null;
  created_at: string;
  run_at: string | null;
  started_at: string | null;
  finished_at: string | null;
}

export const hasFinished = ({ status }: Job) => status === "completed" || status === "failed";

type Time = "created_at" | "run_at" | "started_at" | "finished_at";
type Row = Omit<Job, Time | "payload" | "command" | "cwd"> &
  Record<Time, number | null> &
  Record<"payload" | "command", string | null>;

const COLUMNS = `id, status, type, CAST(payload AS text) AS payload, command, priority, attempts, max_attempts, key,
  after_id AS "after", exit_code, error_message, host, created_at, run_at, started_at, finished_at`;

function parsed(text: string | null): unknown {
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return text;
  }
}

const isoTime = (ms: number | null) => (ms === null ? null : new Date(ms).toJSON());

function jobOf(row: Row): Job {
  const command = parsed(row.command) as Command | null;
  return {
    ...row,
    payload: parsed(row.payload),
    command: command?.run ?? null,
    cwd: command?.cwd ?? null,
    created_at: isoTime(row.created_at)!,
    run_at: isoTime(row.run_at),
    started_at: isoTime(row.started_at),
    finished_at: isoTime(row.finished_at),
  };
}

export interface Listing {
  status?: JobStatus | undefined;
  /** No index serves this, so a rare type costs a walk through the others. */
  type?: string | undefined;
  limit: number;
  /** Only jobs with a lower id, for the next page. */
  before?: number | undefined;
}

/** Newest first. */
export async function listJobs(store: Store, { status, type, limit, before }: Listing): Promise<Job[]> {
  const ofType = "(CAST($3 AS text) IS NULL OR type = $3)";
  // A row comparison can only be answered from the index by status, whatever a planner believes.
  const range = status
    ? `status >= $4 AND (status, id) < ($4, $1) AND ${ofType} ORDER BY status DESC, id DESC`
    : `id < $1 AND ${ofType} ORDER BY id DESC`;
  const rows = await store.read<Row>(
    `SELECT ${COLUMNS} FROM jobs WHERE ${range} LIMIT $2`,
    before ?? Number.MAX_SAFE_INTEGER,
    limit,
    type ?? null,
    ...(status ? [status] : []),
  );
  return rows.map(jobOf);
}

export const noSuchJob = (id: number) =>
  new UsageProblem(`job ${id}`, "there is no such job, or it was cleaned up", "Name one that `list` shows");

/** Throws if there is none. */
export async function getJob(store: Store, id: number): Promise<Job> {
  const [row] = await store.read<Row>(`SELECT ${COLUMNS} FROM jobs WHERE id = $1`, id);
  if (!row) throw noSuchJob(id);
  return jobOf(row);
}

export async function readStats(store: Store): Promise<Stats> {
  const live = (status: JobStatus) => `(SELECT count(*) FROM jobs WHERE status = '${status}') AS ${status}`;
  const tallied = (status: JobStatus) =>
    `coalesce(sum(count) FILTER (WHERE status = '${status}'), 0) AS ${status}`;
  const [stats] = await store.read<Stats>(
    `SELECT ${live("pending")}, ${live("processing")}, ${tallied("completed")}, ${tallied("failed")} FROM ctl_tally`,
  );
  return { ...stats! };
}

export const timeOf = async (store: Store) =>
  (await store.read<{ now: number }>(`SELECT ${store.sql.now} AS now`))[0]!.now;

/** The first few. */
export const failedSince = (store: Store, time: number) =>
  store.read<Pick<Job, "id" | "error_message">>(
    "SELECT id, error_message FROM jobs WHERE finished_at >= $1 AND status || '' = 'failed' ORDER BY finished_at LIMIT 20",
    time,
  );

/** How many ready jobs go before this one. */
export async function countAhead(store: Store, id: number, priority: number): Promise<number> {
  const [row] = await store.read<{ count: number }>(
    `SELECT count(*) AS count FROM jobs WHERE status = 'pending' AND run_at IS NULL AND blocked = 0
     AND (priority > $2 OR (priority = $2 AND id < $1))`,
    id,
    priority,
  );
  return row!.count;
}

export interface Throughput {
  /** The ISO time at which the minute began. */
  minute: string;
  completed: number;
  failed: number;
}

/** The jobs that finished in each of the last minutes, by the database's clock. Oldest first, with no gap. */
export async function readThroughput(store: Store, minutes = 60): Promise<Throughput[]> {
  const last = Math.floor((await timeOf(store)) / MINUTE);
  const first = last - minutes + 1;
  const series = Array.from({ length: minutes }, (_, index) => ({
    minute: isoTime((first + index) * MINUTE)!,
    completed: 0,
    failed: 0,
  }));
  const rows = await store.read<{ minute: number; status: "completed" | "failed"; count: number }>(
    "SELECT minute, status, count FROM ctl_tally WHERE minute BETWEEN $1 AND $2",
    first,
    last,
  );
  for (const { minute, status, count } of rows) series[minute - first]![status] += count;
  return series;
}

export const isPaused = async (store: Store) =>
  (await store.read("SELECT 1 FROM ctl_queue WHERE paused = 1")).length > 0;

/** Whether any job is in one of these states. */
export async function hasJobs(store: Store, ...statuses: JobStatus[]): Promise<boolean> {
  const any = (status: JobStatus) =>
    `(SELECT status FROM jobs WHERE status >= '${status}' ORDER BY status LIMIT 1) = '${status}'`;
  return (await store.read(`SELECT 1 WHERE ${statuses.map(any).join(" OR ")}`)).length > 0;
}
