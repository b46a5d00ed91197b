// A worker hands in its results and takes new jobs in one transaction, so that one sync of the disk serves both.
import type { Query, Store } from "./database.ts";
import { type Ended, failFollowers, releaseFollowers } from "./followers.ts";

/** The loss that fails a job. */
export const MAX_LOSSES = 3;
const LONGEST_MESSAGE = 2000;

export interface Claimed {
  id: number;
  type: string | null;
  payload: string | null;
  command: string | null;
  environment: string | null;
  /** With this one. */
  attempts: number;
  max_attempts: number | null;
  timeout_ms: number | null;
  priority: number;
  losses: number;
}

export type Outcome = { id: number } & (
  | { status: "completed" }
  /** With `retryMs` it goes back to pending. */
  | { status: "failed"; message: string; exit: number | null; retryMs?: number | undefined }
  /** It goes back as it was. */
  | { status: "returned" }
);

export interface Order {
  worker: string;
  host: string;
  outcomes: readonly Outcome[];
  wanted: number;
  /** The worker has nothing else in hand. */
  idle: boolean;
  /** Gets the new jobs, in order, as soon as they are held, which is before that would survive a power cut. */
  onClaimed(jobs: readonly Claimed[]): void;
}

/** It may be what killed its workers, so it runs alone, and takes no other job with it. */
export const isOnLastChance = ({ losses }: Claimed) => losses >= MAX_LOSSES - 1;

/** Only the worker that holds a job can end it, so one that has lost its lease changes nothing. */
const HELD = "status || '' = 'processing' AND worker = $1";

const storable = (message: string) => message.slice(0, LONGEST_MESSAGE).replaceAll("\0", " ").toWellFormed();

const giveBack = (store: Store, query: Query, worker: string, ids: readonly number[]) =>
  query(
    `UPDATE jobs SET status = 'pending', worker = NULL, attempts = attempts - 1, cancelled = 0
     WHERE id ${store.sql.oneOf("$2")} AND ${HELD}`,
    worker,
    ids,
  );

async function fail(store: Store, query: Query, worker: string, outcome: Outcome & { status: "failed" }) {
  const { id, message, exit, retryMs } = outcome;
  const { now } = store.sql;
  const update = (change: string, more: string, ...parameters: number[]) =>
    query<Ended>(
      `UPDATE jobs SET ${change}, worker = NULL, error_message = $3, exit_code = $4
       WHERE id = $2 AND ${HELD} ${more} RETURNING id, awaited`,
      worker,
      id,
      storable(message),
      exit,
      ...parameters,
    );
  const retrying = `status = 'pending', run_at = ${now} + CAST($5 AS bigint)`;
  if (retryMs !== undefined && (await update(retrying, "AND cancelled = 0", retryMs)).length > 0) return [];
  return update(`status = 'failed', finished_at = ${now}`, "");
}

function claim(store: Store, query: Query, { worker, host, wanted }: Order) {
  const ready = `SELECT id FROM jobs ${store.sql.byIndex("ctl_jobs_ready")}
                 WHERE status = 'pending' AND run_at IS NULL AND blocked = 0
                 ORDER BY priority DESC, id LIMIT $3 ${store.sql.skipLocked}`;
  return query<Claimed>(
    `UPDATE jobs SET status = 'processing', worker = $1, host = $2, attempts = attempts + 1, started_at = ${store.sql.now}
     WHERE id ${store.sql.among(ready)}
       AND EXISTS (SELECT 1 FROM ctl_workers, ctl_queue WHERE ctl_workers.id = $1 AND revoked = 0 AND paused = 0)
     RETURNING id, type, CAST(payload AS text) AS payload, command, environment, attempts, max_attempts,
               timeout_ms, priority, losses`,
    worker,
    host,
    wanted,
  );
}

/** Gives the ids of the jobs that have failed for good. */
export async function exchange(store: Store, order: Order): Promise<{ failed: number[] }> {
  const { worker, outcomes, wanted, idle } = order;
  const idsOf = (status: Outcome["status"]) =>
    outcomes.filter((each) => each.status === status).map(({ id }) => id);
  const [completed, returned] = [idsOf("completed"), idsOf("returned")];
  const completing = `UPDATE jobs SET status = 'completed', worker = NULL, finished_at = ${store.sql.now},
                                      exit_code = 0, error_message = NULL
                      WHERE id ${store.sql.oneOf("$2")} AND ${HELD} RETURNING id, awaited`;
  const { freed, ...result } = await store.transaction(
    async (query) => {
      const failed: Ended[] = [];
      for (const outcome of outcomes)
        if (outcome.status === "failed") failed.push(...(await fail(store, query, worker, outcome)));
      await failFollowers(store, query, failed);
      if (returned.length > 0) await giveBack(store, query, worker, returned);
      const taking = () => (wanted > 0 ? claim(store, query, order) : []);
      // The two go down the wire together.
      const [ended, first] = await Promise.all([
        completed.length > 0 ? query<Ended>(completing, worker, completed) : [],
        taking(),
      ]);
      let claimed = first;
      const released = await releaseFollowers(store, query, ended);
      if (released) {
        // A follower may come before what was just taken.
        await giveBack(
          store,
          query,
          worker,
          first.map(({ id }) => id),
        );
        claimed = await taking();
      }
      claimed.sort((a, b) => b.priority - a.priority || a.id - b.id);
      const suspect = claimed.findIndex(isOnLastChance);
      const surplus = suspect < 0 ? [] : claimed.splice(suspect === 0 && idle ? 1 : suspect);
      if (surplus.length > 0)
        await giveBack(
          store,
          query,
          worker,
          surplus.map(({ id }) => id),
        );
      return { claimed, failed: failed.map(({ id }) => id), freed: released || returned.length > 0 };
    },
    ({ claimed }) => order.onClaimed(claimed),
  );
  if (freed) await store.ring();
  return result;
}

/** The jobs that a worker holds. */
export const heldBy = (store: Store, worker: string) =>
  store.read<{ id: number; cancelled: number }>(
    "SELECT id, cancelled FROM jobs WHERE status = 'processing' AND worker = $1",
    worker,
  );
