// A loop's hold on its state folder: the kernel lock, and the files that it keeps true there.
import type { App, Config } from "../config/config.ts";
import { makePrivateFolder } from "../os/files.ts";
import { type Lock, tryLock } from "../os/lock.ts";
import { identify } from "../os/processes.ts";
import { forgetSaved, save, type Saved } from "./saved.ts";
import { folderIdentity, hasEnded, type Status, writeStatus } from "./status.ts";

/** What a start or a bounce sets anew. */
export const freshStatus = (app: App, config: Config) =>
  ({
    state: "starting",
    started: new Date().toISOString(),
    restarts: 0,
    last_exit: null,
    next_run: null,
    failing: null,
    run: null,
    kind: config.kind,
    cfg: app.cfg,
    cfg_error: null,
    resolved: { file: config.file, folder: folderIdentity(config.folder) },
    logfile: config.logfile,
    log_pattern: config.logPattern ?? null,
    lockfile: config.lockfile,
    self_locking: config.selfLocking,
  }) satisfies Partial<Status>;

/** `carried` is the status of a killed loop that this one takes over from. */
export const firstStatus = (app: App, config: Config, carried: Status | undefined): Status => ({
  ...freshStatus(app, config),
  since: new Date().toISOString(),
  orphans: [],
  ...carried,
  version: 1,
  app: app.name,
  cfg_error: null,
  loop: identify(process.pid)!,
  guardian: null,
});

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
