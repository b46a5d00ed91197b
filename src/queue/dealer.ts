// Between a worker's hand and its store: results go in, and new jobs come out.
import type { Context } from "../loop/kind.ts";
import type { Hand } from "./hand.ts";
import type { Lease } from "./lease.ts";
import type { Store } from "./store/database.ts";
import { type Claimed, exchange, type Outcome } from "./store/exchange.ts";

interface Table {
  context: Context<"queue">;
  store: Store;
  lease: Lease;
  hand: Hand;
  maxJobs: number | undefined;
  /** Once it is stored. `final` is false if the job will be retried. */
  onFailure(outcome: Outcome & { status: "failed" }, final: boolean): void;
}

export class Dealer {
  jobsLeft: number;
  readonly #table: Table;
  readonly #host = process.getBuiltinModule("node:os").hostname();
  /** The exchanges whose commands wait for the disk. */
  readonly #syncing = new Set<Promise<void>>();
  #fault: { error: unknown } | undefined;

  constructor(table: Table) {
    this.#table = table;
    this.jobsLeft = table.maxJobs ?? Infinity;
  }

  /** Stores the outcomes in hand, and takes jobs until it has `slots`. False if there was nothing to do. */
  async deal(slots: number): Promise<boolean> {
    const { hand, context } = this.#table;
    const fault = this.#fault;
    this.#fault = undefined;
    if (fault) throw fault.error;
    const wanted = Math.min(hand.roomFor(slots), this.jobsLeft);
    const outcomes = hand.outcomes.splice(0);
    if (wanted === 0 && outcomes.length === 0) return false;

    const held = Promise.withResolvers<"reserved">();
    const done = this.#exchange(outcomes, wanted, () => held.resolve("reserved"));
    const first = await Promise.race([done, held.promise]);
    if (first !== "reserved") return first;
    // The other slots need not wait for this one's sync.
    const syncing = done
      .then(
        () => {},
        (error) => void (this.#fault = { error }),
      )
      .finally(
        () => (
          this.#syncing.delete(syncing),
          (this.#fault || hand.outcomes.length > 0) && context.alarm.ring()
        ),
      );
    this.#syncing.add(syncing);
    return true;
  }

  async settled(): Promise<void> {
    await Promise.all(this.#syncing);
  }

  /** A typed job may run twice, so it starts while the disk syncs. A command must never be replayed, so it waits. */
  async #exchange(outcomes: Outcome[], wanted: number, onReserved: () => void): Promise<boolean> {
    const { store, lease, hand, onFailure } = this.#table;
    const worker = lease.id;
    let taken: readonly Claimed[] = [];
    let waits = false;
    const onClaimed = (jobs: readonly Claimed[]) => {
      [taken, waits] = [jobs, jobs.some(({ type }) => type === null)];
      this.jobsLeft -= jobs.length;
      if (!waits) return this.#start(jobs, worker);
      hand.reserve(jobs);
      onReserved();
    };
    try {
      const order = { worker, host: this.#host, outcomes, wanted, idle: hand.busy === 0, onClaimed };
      const { failed } = await exchange(store, order);
      if (waits) this.#start(taken, worker);
      for (const outcome of outcomes)
        if (outcome.status === "failed") onFailure(outcome, failed.includes(outcome.id));
      return taken.length + outcomes.length > 0;
    } catch (error) {
      hand.outcomes.unshift(...outcomes);
      this.jobsLeft += taken.length;
      await hand.drop(taken.map(({ id }) => id));
      throw error;
    }
  }

  #start(jobs: readonly Claimed[], worker: string): void {
    const { context, lease, hand } = this.#table;
    if (lease.isFresh && lease.id === worker && !context.stopping.aborted) hand.start(jobs);
    else hand.giveBack(jobs);
  }
}
