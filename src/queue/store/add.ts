import { UsageProblem } from "../../errors.ts";
import type { NewJob } from "../job.ts";
import type { JobStatus } from "../types.ts";
import type { Query, Store } from "./database.ts";
import { notRunAfter } from "./followers.ts";

const ROWS_A_STATEMENT = 1000;
const CHARACTERS_A_STATEMENT = 4_000_000;

export interface Added {
  id: number;
  /** Its key was pending already, and `id` is that job's. */
  duplicate: boolean;
}

const insertion = ({ sql }: Store) => `
  INSERT INTO jobs (type, payload, command, environment, key, priority, max_attempts, timeout_ms, after_id,
                    blocked, run_at, status, error_message, finished_at)
  SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4,
         ${[5, 6, 7, 8, 9].map((index) => `CAST(value ->> ${index} AS bigint)`).join(", ")},
         ${sql.now} + CAST(value ->> 10 AS bigint),
         CASE WHEN value ->> 11 IS NULL THEN 'pending' ELSE 'failed' END, value ->> 11,
         CASE WHEN value ->> 11 IS NOT NULL THEN ${sql.now} END
  FROM ${sql.elementsOf("$1")} RETURNING id`;

function rowOf(job: NewJob, leader: JobStatus | undefined): string {
  const what =
    "type" in job ? [job.type, job.payload, null, null] : [null, null, job.command, job.environment];
  const blocked = leader === "pending" || leader === "processing" ? 1 : 0;
  const start = leader === "failed" ? [null, notRunAfter(job.after!)] : [job.delayMs, null];
  return JSON.stringify([
    ...what,
    job.key,
    job.priority,
    job.attempts,
    job.timeoutMs,
    job.after,
    blocked,
    ...start,
  ]);
}

/** The state of each job that these are to follow. Marking it also holds it still until the commit. */
async function markLeaders(store: Store, query: Query, jobs: readonly NewJob[]) {
  const ids = [...new Set(jobs.flatMap(({ after }) => after ?? []))];
  const marking = `UPDATE jobs SET awaited = 1 WHERE id ${store.sql.oneOf("$1")} RETURNING id, status`;
  const rows = ids.length > 0 ? await query<{ id: number; status: JobStatus }>(marking, ids) : [];
  const statuses = new Map<number | undefined, JobStatus>(rows.map(({ id, status }) => [id, status]));
  const missing = ids.find((id) => !statuses.has(id));
  if (missing === undefined) return statuses;
  throw new UsageProblem(`job ${missing}`, "there is no such job to run after", "Name one that `list` shows");
}

/** No unique index can do this: a job that goes back to pending may meet a newer one with its key. */
async function pendingKeys(store: Store, query: Query, jobs: readonly NewJob[]) {
  const keys = jobs.flatMap(({ key }) => key ?? []);
  if (keys.length === 0) return new Map<string, { id: number }>();
  await query(store.sql.exclude);
  const rows = await query<{ id: number; key: string }>(
    `SELECT id, key FROM jobs WHERE key ${store.sql.oneOf("$1", "text")} AND key IS NOT NULL AND status = 'pending'`,
    keys,
  );
  return new Map(rows.map((row) => [row.key, row as { id: number }]));
}

/** Stores all of the jobs or none, durably, and wakes the workers. The results are in the same order. */
export function addJobs(store: Store, jobs: readonly NewJob[]): Promise<Added[]> {
  // A server's trigger rings, as it does for any program's INSERT.
  const ring = () => store.shared || store.ring();
  return store.transaction(async (query) => {
    const known = await pendingKeys(store, query, jobs);
    const leaders = await markLeaders(store, query, jobs);
    const batch: { row: string; stored: { id: number } }[] = [];
    let characters = 0;
    const flush = async () => {
      const rows = await query<{ id: number }>(insertion(store), `[${batch.map(({ row }) => row).join()}]`);
      const ids = rows.map(({ id }) => id).toSorted((a, b) => a - b);
      batch.splice(0).forEach(({ stored }, index) => (stored.id = ids[index]!));
      characters = 0;
    };
    const results = [];
    for (const job of jobs) {
      const earlier = job.key === undefined ? undefined : known.get(job.key);
      const stored = earlier ?? { id: 0 };
      results.push({ stored, duplicate: earlier !== undefined });
      if (earlier) continue;
      if (job.key !== undefined) known.set(job.key, stored);
      const row = rowOf(job, leaders.get(job.after));
      batch.push({ row, stored });
      characters += row.length;
      if (batch.length === ROWS_A_STATEMENT || characters > CHARACTERS_A_STATEMENT) await flush();
    }
    if (batch.length > 0) await flush();
    return results.map(({ stored, duplicate }) => ({ id: stored.id, duplicate }));
  }, ring);
}
