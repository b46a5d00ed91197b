// Whether anyone is there to do the work.
import { readlinkSync } from "node:fs";
import type { App } from "../config/config.ts";
import { ifExists, Problem } from "../errors.ts";
import { bootId, isAlive } from "../os/processes.ts";
import { pollUntil } from "../os/wait.ts";
import type { Store } from "./store/database.ts";
import { hasJobs } from "./store/read.ts";
import { listWorkers, type WorkerRecord } from "./store/workers.ts";

/** Longer than a loop may spend on its way out, in `after_stop`. */
const SUMMON_TIMEOUT_MS = 90_000;

let machine: string | undefined;

/** Containers share a boot, but not their pids, and one user cannot end another's processes. */
export const thisMachine = () =>
  (machine ??= `${bootId()} ${ifExists(() => readlinkSync("/proc/self/ns/pid"))} ${process.getuid?.()}`);

export const isLocal = ({ identity }: WorkerRecord) => identity.machine === thisMachine();

/** A SQLite file has all its workers on one kernel, so one from an earlier boot is dead too. */
export const isDead = (store: Store, worker: WorkerRecord) =>
  isLocal(worker)
    ? !isAlive(worker.identity.process)
    : !store.shared && worker.identity.process.boot !== bootId();

/**
 * Asked after a job is stored, true means that a worker will see the job: each looks once more as it leaves.
 * `orSuspended` also counts one on this machine that lives, but has let its lease run out.
 */
export async function hasWorker(store: Store, { orSuspended = false } = {}): Promise<boolean> {
  const isAwake = (worker: WorkerRecord) => worker.leftMs > 0 || (orSuspended && isLocal(worker));
  const isThere = (worker: WorkerRecord) => isAwake(worker) && !worker.revoked && !isDead(store, worker);
  return (await listWorkers(store)).some((worker) => worker.accepting && isThere(worker));
}

/** Starts the app's loop, unless a worker is there or nothing waits. One that is idling out is waited for. */
export async function summonWorker(app: App, store: Store): Promise<void> {
  const isServed = async () => (await hasWorker(store)) || !(await hasJobs(store, "pending", "processing"));
  const served = await pollUntil(
    async () => {
      if (await isServed()) return true;
      const { ok, message } = await (await import("../control/start.ts")).start(app);
      if (!ok)
        throw new Problem(
          app.name,
          `the job is stored, but its worker ${message}`,
          `See \`ctl ${app.name} -t\``,
        );
      return isServed();
    },
    { timeoutMs: SUMMON_TIMEOUT_MS },
  );
  if (!served)
    throw new Problem(
      app.name,
      "the job is stored, but its loop takes no work",
      `See \`ctl ${app.name} -t\``,
    );
}
