// What every worker does for the whole queue.
import type { Store } from "./database.ts";
import { MAX_LOSSES } from "./exchange.ts";
import { type Ended, failFollowers } from "./followers.ts";
import { CANCELLED } from "./manage.ts";

export const INTERRUPTED = "interrupted";

/** Makes ready the jobs whose delay is over. Gives 0 if there were any, and else the time until the next. */
export async function promoteDelayed(store: Store): Promise<number> {
  const { now, among, skipLocked } = store.sql;
  const [next] = await store.read<{ left: number }>(
    `SELECT run_at - ${now} AS "left" FROM jobs WHERE run_at IS NOT NULL ORDER BY run_at LIMIT 1`,
  );
  if (!next || next.left > 0) return next?.left ?? Infinity;
  const due = `SELECT id FROM jobs WHERE run_at <= ${now} ${skipLocked}`;
  await store.transaction((query) => query(`UPDATE jobs SET run_at = NULL WHERE id ${among(due)}`));
  await store.ring();
  return 0;
}

/** Takes a lost worker's jobs from it. A typed job is free again, and a command fails. Gives those that failed. */
export async function reclaimJobs(store: Store, worker: string) {
  const held = "status = 'processing' AND worker = $1";
  const failed = await store.transaction(async (query) => {
    const ended = await query<Ended & { error_message: string }>(
      `UPDATE jobs SET status = 'failed', worker = NULL, finished_at = ${store.sql.now}, losses = losses + 1,
         error_message = CASE WHEN cancelled = 1 THEN '${CANCELLED}' WHEN type IS NULL THEN '${INTERRUPTED}'
                              ELSE 'its worker died ${MAX_LOSSES} times while running it' END
       WHERE ${held} AND (cancelled = 1 OR type IS NULL OR losses + 1 >= ${MAX_LOSSES})
       RETURNING id, awaited, error_message`,
      worker,
    );
    await failFollowers(store, query, ended);
    await query(
      `UPDATE jobs SET status = 'pending', worker = NULL, losses = losses + 1, attempts = attempts - 1 WHERE ${held}`,
      worker,
    );
    return ended;
  });
  await store.ring();
  return failed;
}
