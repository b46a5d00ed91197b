// One worker's lease, and its watch over the others'.
import type { Context } from "../loop/kind.ts";
import { identify } from "../os/processes.ts";
import { endStrays } from "../run/strays.ts";
import { isDead, isLocal, thisMachine } from "./presence.ts";
import type { Store } from "./store/database.ts";
import { heldBy } from "./store/exchange.ts";
import { randomName } from "./store/open.ts";
import { reclaimJobs } from "./store/upkeep.ts";
import {
  forgetWorker,
  LEASE_MS,
  listWorkers,
  registerWorker,
  renewLease,
  revokeExpiredLease,
  type WorkerRecord,
} from "./store/workers.ts";

export const RENEW_EVERY_MS = LEASE_MS / 4;
/** A worker that wakes only to renew must not find that it is a moment too soon. */
const SLACK_MS = 500;
/** After an outage or a suspend every lease has run out, and each worker needs a moment to renew its own. */
const GRACE_MS = 3_000;

export class Lease {
  id = randomName();
  readonly #context: Context<"queue">;
  readonly #store: Store;
  #renewedAt: number | undefined;
  #unbrokenSince = 0;
  #accepting = false;
  /** The workers that are being cleared up after. */
  readonly #clearing = new Map<string, Promise<void>>();

  constructor(context: Context<"queue">, store: Store) {
    this.#context = context;
    this.#store = store;
  }

  /** False if another worker may by now have taken this one's jobs. */
  get isFresh(): boolean {
    return Date.now() - (this.#renewedAt ?? 0) < LEASE_MS;
  }

  /** Takes or renews it, if that is due. False if it had been lost: there is then a new one, with a new id. */
  async keep(accepting: boolean): Promise<boolean> {
    const now = Date.now();
    const age = Math.abs(now - (this.#renewedAt ?? 0));
    if (age < RENEW_EVERY_MS - SLACK_MS && accepting === this.#accepting) return true;
    const isFirst = this.#renewedAt === undefined;
    const kept = !isFirst && (await renewLease(this.#store, this.id, accepting));
    if (!kept) {
      const id = randomName();
      const identity = {
        machine: thisMachine(),
        process: identify(process.pid)!,
        owner: this.#context.owner,
      };
      await registerWorker(this.#store, id, identity, accepting);
      this.id = id;
      // A worker that was alone now has this one to watch.
      await this.#store.ring();
    }
    if (age > LEASE_MS / 2) this.#unbrokenSince = Date.now();
    [this.#renewedAt, this.#accepting] = [now, accepting];
    return kept || isFirst;
  }

  /** Frees the jobs of workers that have died or fallen silent. Gives how many others there are. */
  async watchOthers(onFailed: (id: number, message: string) => void): Promise<number> {
    const others = (await listWorkers(this.#store)).filter(({ id }) => id !== this.id);
    for (const worker of others) {
      if (this.#clearing.has(worker.id) || !(await this.#isLost(worker))) continue;
      // If this fails, the next look tries again.
      const clearing = this.#clearUpAfter(worker, onFailed).catch(() => {});
      this.#clearing.set(
        worker.id,
        clearing.finally(() => this.#clearing.delete(worker.id)),
      );
    }
    return others.length;
  }

  async cleared(): Promise<void> {
    await Promise.all(this.#clearing.values());
  }

  async #isLost(worker: WorkerRecord): Promise<boolean> {
    if (isDead(this.#store, worker)) return true;
    if (worker.revoked) return isLocal(worker) || (await heldBy(this.#store, worker.id)).length > 0;
    const isOverdue = worker.leftMs < 0 && Date.now() - this.#unbrokenSince > GRACE_MS;
    return isOverdue && revokeExpiredLease(this.#store, worker.id);
  }

  async #clearUpAfter(worker: WorkerRecord, onFailed: (id: number, message: string) => void): Promise<void> {
    const strays = { owner: worker.identity.owner, tagged: (tag: string) => tag.startsWith(`${worker.id}.`) };
    if (isLocal(worker)) await endStrays(strays, this.#context.config().stop_timeout);
    for (const job of await reclaimJobs(this.#store, worker.id)) onFailed(job.id, job.error_message);
    if (isLocal(worker) || isDead(this.#store, worker)) await forgetWorker(this.#store, worker.id);
  }

  release(): Promise<unknown> {
    return forgetWorker(this.#store, this.id);
  }
}
