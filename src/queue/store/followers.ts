// What becomes of the jobs that wait for another, in the transaction that ends that other.
import type { Query, Store } from "./database.ts";

export const notRunAfter = (leader: number | string) =>
  `not run: job ${leader}, which it was to follow, failed`;

export interface Ended {
  id: number;
  awaited: number;
}

const awaitedAmong = (jobs: readonly Ended[]) => jobs.filter(({ awaited }) => awaited).map(({ id }) => id);

/** True if there were any. */
export async function releaseFollowers(store: Store, query: Query, completed: readonly Ended[]) {
  const ids = awaitedAmong(completed);
  if (ids.length > 0)
    await query(`UPDATE jobs SET blocked = 0 WHERE blocked = 1 AND after_id ${store.sql.oneOf("$1")}`, ids);
  return ids.length > 0;
}

/** Goes down the whole chain. */
export async function failFollowers(store: Store, query: Query, failed: readonly Ended[]): Promise<void> {
  const failing = `
    UPDATE jobs SET status = 'failed', blocked = 0, run_at = NULL, finished_at = ${store.sql.now},
                    error_message = '${notRunAfter("' || after_id || '")}'
    WHERE blocked = 1 AND after_id ${store.sql.oneOf("$1")} RETURNING id, awaited`;
  for (let ids = awaitedAmong(failed); ids.length > 0;) ids = awaitedAmong(await query<Ended>(failing, ids));
}
