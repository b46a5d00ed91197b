// The workers of a queue and their leases. A worker's id is good for one lease: once that is lost, it takes another.
import type { ProcessId } from "../../os/processes.ts";
import type { Store } from "./database.ts";

export const LEASE_MS = 20_000;

export interface Identity {
  /** Equal for two workers that can see and signal each other's processes. */
  machine: string;
  process: ProcessId;
  /** With the worker's id, marks its children. */
  owner: string;
}

export interface WorkerRecord {
  id: string;
  identity: Identity;
  /** What is left of its lease, by the database's clock. */
  leftMs: number;
  /** It will take a job that is added now, or see it before it leaves. */
  accepting: number;
  /** Its jobs were taken from it. The record stays so that its own machine can end what it left running. */
  revoked: number;
}

export async function listWorkers(store: Store): Promise<WorkerRecord[]> {
  const rows = await store.read<Omit<WorkerRecord, "identity"> & { identity: string }>(
    `SELECT id, identity, lease_until - ${store.sql.now} AS "leftMs", accepting, revoked FROM ctl_workers`,
  );
  return rows.map((row) => ({ ...row, identity: JSON.parse(row.identity) as Identity }));
}

export const registerWorker = (store: Store, id: string, identity: Identity, accepting: boolean) =>
  store.transaction((query) =>
    query(
      `INSERT INTO ctl_workers (id, identity, accepting, lease_until) VALUES ($1, $2, $3, ${store.sql.now} + ${LEASE_MS})`,
      id,
      JSON.stringify(identity),
      accepting ? 1 : 0,
    ),
  );

/** False if the lease was lost. */
export async function renewLease(store: Store, id: string, accepting: boolean): Promise<boolean> {
  const renewing = `UPDATE ctl_workers SET accepting = $2, lease_until = ${store.sql.now} + ${LEASE_MS}
                    WHERE id = $1 AND revoked = 0 RETURNING id`;
  return (await store.transaction((query) => query(renewing, id, accepting ? 1 : 0))).length > 0;
}

/** False if the worker has renewed it meanwhile. */
export async function revokeExpiredLease(store: Store, id: string): Promise<boolean> {
  const revoking = `UPDATE ctl_workers SET revoked = 1 WHERE id = $1 AND lease_until < ${store.sql.now} RETURNING id`;
  return (await store.transaction((query) => query(revoking, id))).length > 0;
}

export const forgetWorker = (store: Store, id: string) =>
  store.transaction((query) => query("DELETE FROM ctl_workers WHERE id = $1", id));
