import { DAY } from "../../config/duration.ts";
import { sleep } from "../../os/wait.ts";
import type { Store } from "./database.ts";
import { timeOf } from "./read.ts";

/** Small enough that no worker waits long for the lock. */
const ROWS_A_TRANSACTION = 2000;
const PAUSE_MS = 5;

/** Deletes the jobs that finished more than `days` ago, and gives their number. */
export async function deleteOldJobs(store: Store, days: number, signal?: AbortSignal): Promise<number> {
  const { now, skipLocked } = store.sql;
  const cutoff = Math.round((await timeOf(store)) - days * DAY);
  // The concatenation keeps a planner off the index by status, which would have it read every finished job.
  const old = `SELECT id FROM jobs WHERE finished_at <= $1 AND status || '' IN ('completed', 'failed')
               ORDER BY finished_at LIMIT ${ROWS_A_TRANSACTION}`;
  let deleted = 0;
  while (!signal?.aborted) {
    const { length } = await store.transaction(async (query) => {
      const ids = (await query<{ id: number }>(`${old} ${skipLocked}`, cutoff)).map(({ id }) => id);
      if (ids.length > 0) await query(`DELETE FROM jobs WHERE id ${store.sql.oneOf("$1")}`, ids);
      return ids;
    });
    deleted += length;
    if (length < ROWS_A_TRANSACTION) break;
    await sleep(PAUSE_MS);
  }
  await store.transaction(async (query) => {
    await query(`DELETE FROM ctl_workers WHERE revoked = 1 AND lease_until < ${now} - ${DAY}`);
    if (deleted === 0) return;
    // Every row of a minute is replaced by their sum, so that one which changes meanwhile still counts.
    const rows = await query<{ minute: number; status: string; count: number }>(
      "DELETE FROM ctl_tally WHERE minute <= $1 RETURNING minute, status, count",
      Math.floor(cutoff / 60_000),
    );
    for (const group of Map.groupBy(rows, ({ minute, status }) => `${minute} ${status}`).values()) {
      const sum = group.reduce((total, { count }) => total + count, 0);
      if (sum === 0) continue;
      await query(
        `INSERT INTO ctl_tally (minute, status, count) VALUES ($1, $2, $3)
         ON CONFLICT (minute, status, writer) DO UPDATE SET count = ctl_tally.count + excluded.count`,
        group[0]!.minute,
        group[0]!.status,
        sum,
      );
    }
  });
  return deleted;
}

/** Those of `candidates` that some job still has in this column. */
export async function stillInUse(store: Store, column: "id" | "environment", candidates: readonly string[]) {
  const among = store.sql.oneOf("$1", column === "id" ? "bigint" : "text");
  const rows = await store.read<{ found: string | number }>(
    `SELECT DISTINCT ${column} AS found FROM jobs WHERE ${column} IS NOT NULL AND ${column} ${among}`,
    column === "id" ? candidates.map(Number) : candidates,
  );
  return new Set(rows.map(({ found }) => `${found}`));
}
