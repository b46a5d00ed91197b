// What a job keeps in its temp folder: its lock, its saved state, and the signals that are left for it.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../errors.ts";
import { makePrivateFolder, realPath } from "../os/files.ts";
import { shortHash } from "../os/hash.ts";
import { type Lock, tryLock } from "../os/lock.ts";
import { endStrays } from "../run/strays.ts";
import { readCtllog } from "./ctllog.ts";
import type { Task } from "./tasks/task.ts";

const SIGNALS = ["abort", "revive", "pause", "pulse"] as const;
export type Signal = (typeof SIGNALS)[number];

export class DuplicateJob extends Problem {}

export class JobFiles {
  readonly name: string;
  readonly ctllog: string;
  readonly ctx: string;
  readonly #hidden: string;
  readonly #identity: string;
  #lock: Lock | undefined;

  constructor(folder: string, name: string) {
    makePrivateFolder(folder);
    this.name = name;
    this.ctllog = join(folder, `${name}.ctllog`);
    this.ctx = join(folder, `${name}.ctx`);
    this.#hidden = join(folder, `.${name}`);
    this.#identity = shortHash(join(realPath(folder), name));
  }

  /** False if another run has it. */
  tryLock(): boolean {
    return (this.#lock ??= tryLock(`${this.#hidden}.lock`)) !== undefined;
  }

  lock(): void {
    if (!this.tryLock())
      throw new DuplicateJob(
        this.name,
        "this job is running already",
        "Wait for it, or stop it with --abort",
      );
  }

  unlock(): void {
    if (this.#lock?.isIntact()) rmSync(`${this.#hidden}.lock`);
    this.#lock?.release();
    this.#lock = undefined;
  }

  send(signal: Signal): void {
    writeFileSync(`${this.#hidden}.sig.${signal}`, "");
  }

  takeSignals(): Signal[] {
    const found = SIGNALS.filter((signal) => existsSync(`${this.#hidden}.sig.${signal}`));
    for (const signal of found) rmSync(`${this.#hidden}.sig.${signal}`, { force: true });
    return found;
  }

  get hasState(): boolean {
    return existsSync(this.ctllog) && existsSync(this.ctx);
  }

  /** The `.ctllog` goes first, so that it is never found beside another run's context. */
  removeState({ keepContext = false } = {}): void {
    for (const path of keepContext ? [this.ctllog] : [this.ctllog, this.ctx]) rmSync(path, { force: true });
  }

  /** Marks a task's processes, whichever runner starts them. */
  tagOf({ id }: Pick<Task, "id">): string {
    return `${this.#identity}.${id}`;
  }

  /** Ends the tasks that a killed runner left running. What a completed task left was meant to stay. */
  async endInterrupted(graceMs: number): Promise<void> {
    if (!existsSync(this.ctllog)) return;
    let done: Task[] = [];
    try {
      done = readCtllog(this.ctllog).filter(({ state }) => state === "completed");
    } catch {
      // A fresh run needs nothing else of it, and a restart says what is wrong.
    }
    const spared = new Set(done.map((task) => this.tagOf(task)));
    await endStrays({ tagged: (tag) => tag.startsWith(`${this.#identity}.`) && !spared.has(tag) }, graceMs);
  }
}
