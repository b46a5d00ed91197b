// What a user can do to a queue and to the jobs in it.
import { Problem } from "../../errors.ts";
import type { JobStatus } from "../types.ts";
import type { Query, Store } from "./database.ts";
import { type Ended, failFollowers } from "./followers.ts";
import { noSuchJob } from "./read.ts";

export const CANCELLED = "cancelled";

/** An update that changes nothing is how both databases lock a row. */
async function lockJob(query: Query, id: number) {
  const [job] = await query<Ended & { status: JobStatus; after_id: number | null }>(
    "UPDATE jobs SET awaited = awaited WHERE id = $1 RETURNING id, awaited, status, after_id",
    id,
  );
  if (!job) throw noSuchJob(id);
  return job;
}

/** Makes a failed job pending again, with all its attempts. Throws for any other. */
export async function retryJob(store: Store, id: number): Promise<void> {
  await store.transaction(async (query) => {
    const { status, after_id: after } = await lockJob(query, id);
    if (status !== "failed")
      throw new Problem(`job ${id}`, `it is ${status}`, "Retry only a job that failed");
    const [leader] = await query<{ status: JobStatus }>(
      "UPDATE jobs SET awaited = 1 WHERE id = $1 RETURNING status",
      after,
    );
    if (leader?.status === "failed")
      throw new Problem(`job ${id}`, `job ${after}, which it is to follow, failed`, "Retry that one first");
    await query(
      `UPDATE jobs SET status = 'pending', blocked = $2, attempts = 0, losses = 0, cancelled = 0,
                       finished_at = NULL, exit_code = NULL, error_message = NULL WHERE id = $1`,
      id,
      leader && leader.status !== "completed" ? 1 : 0,
    );
  });
  await store.ring();
}

/** Fails a pending job, or has its worker stop a running one, and says which. Throws for one that has ended. */
export async function cancelJob(store: Store, id: number): Promise<"cancelled" | "stopping"> {
  const result = await store.transaction(async (query) => {
    const job = await lockJob(query, id);
    if (job.status === "processing") {
      await query("UPDATE jobs SET cancelled = 1 WHERE id = $1", id);
      return "stopping";
    }
    if (job.status !== "pending")
      throw new Problem(`job ${id}`, `it has already ${job.status}`, "Cancel only one that waits or runs");
    await query(
      `UPDATE jobs SET status = 'failed', blocked = 0, run_at = NULL, finished_at = ${store.sql.now},
                       error_message = '${CANCELLED}' WHERE id = $1`,
      id,
    );
    await failFollowers(store, query, [job]);
    return "cancelled";
  });
  await store.ring();
  return result;
}

/** While a queue is paused no worker starts a job, and those that run go on. */
export async function setPaused(store: Store, paused: boolean): Promise<void> {
  await store.transaction((query) => query("UPDATE ctl_queue SET paused = $1", paused ? 1 : 0));
  await store.ring();
}
