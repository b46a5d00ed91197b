// All that a kind knows of the loop, and the loop of a kind.
import type { App, Config, KindName } from "../config/config.ts";
import type { Alarm } from "../os/wait.ts";
import type { Child, ChildSpec } from "../run/child.ts";
import type { Report, Status } from "./status.ts";

/** What `-s` or `-b` tells its caller. `message` follows the app's name. */
export interface Verdict {
  ok: boolean;
  message: string;
}

export type HookName = "before_start" | "after_stop" | "on_failure";

/** Becomes `CTL_JOB`, `CTL_EXIT` and `CTL_REASON`. */
export interface HookFacts {
  job?: string;
  exit?: number | "unknown";
  reason?: string;
}

export interface Log {
  /** One line of ctl's own: `2027-01-05T10:00:00.000Z ctl: text`. */
  note(text: string): void;
  /** Output, byte for byte. */
  write(bytes: Uint8Array): void;
}

export interface Context<K extends KindName = KindName> {
  readonly app: App;
  /** Marks every child, so that `endStrays` can find them if this process is killed. */
  readonly owner: string;
  /** The last status of the loop before this one, if that was killed or a reboot ended it. Its strays are gone. */
  readonly interrupted: Status | undefined;
  /** The last good cfg. It costs a `stat`, so ask for each child. `anew` also sources a shell cfg again. */
  config(options?: { anew: boolean }): Config<K>;
  /** Take no new work, and return once the work in hand is done. */
  readonly stopping: AbortSignal;
  /** The time for that is up: every child of `run` is being stopped. */
  readonly halting: AbortSignal;
  /** Rings when the cfg changes. A kind may ring it too. */
  readonly alarm: Alarm;
  readonly log: Log;
  /** Runs a child. Its folder, environment, `timeout`, stop keys and output default to the app's. */
  run(spec: Pick<ChildSpec, "command"> & Partial<ChildSpec>): Child;
  /** Runs a hook, if the cfg has it, within `hook_timeout`. Gives why it failed, or undefined. */
  hook(name: HookName, facts?: HookFacts): Promise<string | undefined>;
  /** Updates the status file, if anything differs. That is a file write, so not one for each small job. */
  report(change: Partial<Report>): void;
  /** Lets a waiting `-s` or `-b` return. A kind that throws or returns first need not call it. */
  started(verdict: Verdict): void;
  /** The loop polls the lockfile itself. A kind looks too when even a moment's lag would start a run too many. */
  readonly lockfile: {
    /** Whether it exists now. If it has gone, `stopping` has aborted. */
    check(): boolean;
    /** Removes it with no stop, for a self-locking script that is about to make it again. */
    handOver(): void;
  };
  /** Answers `askKind` requests. The answer must be JSON data. A thrown `Problem` reaches the caller. */
  onRequest(answer: (body: unknown) => unknown): void;
}

/**
 * Works until `stopping` aborts, or until it has nothing more to do, which ends the loop.
 * Resolves to an exit status: anything but 0 leaves the app `failed`. Throwing is failing too.
 */
export type Kind<K extends KindName = KindName> = (context: Context<K>) => Promise<number>;
