// A loop's hold on its state folder: the kernel lock, and the files that it keeps true there.
import { makePrivateFolder } from "../os/files.ts";
import { type Lock, tryLock } from "../os/lock.ts";
import { forgetSaved, save, type Saved } from "./saved.ts";
import { hasEnded, type Status, writeStatus } from "./status.ts";

export class StateFolder {
  status: Status;
  #saved: Saved;
  #lock: Lock;
  readonly #stale = { status: true, saved: true };

  constructor(lock: Lock, saved: Saved, status: Status) {
    this.#lock = lock;
    this.#saved = saved;
    this.status = status;
  }

  update(change: Partial<Status>): void {
    const next = { ...this.status, ...change };
    if (JSON.stringify(next) === JSON.stringify(this.status)) return;
    const moved = next.state !== this.status.state || next.run?.main.pid !== this.status.run?.main.pid;
    this.status = moved ? { ...next, since: new Date().toISOString() } : next;
    this.#stale.status = true;
    this.tryFlush();
  }

  remember(saved: Saved): void {
    this.#saved = saved;
    this.#stale.saved = true;
    this.tryFlush();
  }

  flush(): void {
    const { stateDir } = this.#saved.app;
    if (!(this.#stale.saved || this.#stale.status) || !this.#lock.isIntact()) return;
    if (hasEnded(this.status)) forgetSaved(stateDir);
    else if (this.#stale.saved) save(this.#saved);
    this.#stale.saved = false;
    if (this.#stale.status) writeStatus(stateDir, this.status);
    this.#stale.status = false;
  }

  /** A full disk must not end the loop. What could not be written is tried again at the next call. */
  tryFlush(): void {
    try {
      this.flush();
    } catch {}
  }

  /** Makes the folder again if someone has removed it. True if it did. */
  repair(): boolean {
    if (this.#lock.isIntact()) return false;
    const { stateDir } = this.#saved.app;
    makePrivateFolder(stateDir);
    const lock = tryLock(stateDir);
    if (!lock) return false;
    this.#lock.release();
    this.#lock = lock;
    this.#stale.saved = this.#stale.status = true;
    return true;
  }

  release(): void {
    this.#lock.release();
  }
}
