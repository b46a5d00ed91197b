// The lockfile is the user's switch, and no more. What keeps a loop to one copy is the kernel lock.
import { closeSync, constants, lstatSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { App, Config } from "../config/config.ts";
import { errorCode, ignoring, Problem } from "../errors.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../os/files.ts";
import { hasEnded, type Status } from "./status.ts";

/** One that cannot be looked at has not been removed. */
export function lockfileExists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    return errorCode(error) !== "ENOTDIR";
  }
}

/** The state folder of the app whose loop made this lockfile, if a loop did. */
export function makerOf(path: string): string | undefined {
  if ((lstatSync(path, { throwIfNoEntry: false })?.size ?? Infinity) > 8192) return undefined;
  const content = ignoring(["ENOENT", "EACCES", "EISDIR"], () => {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      return readFileSync(fd, "utf8");
    } finally {
      closeSync(fd);
    }
  });
  return /^\d+\nctl (.+)\n$/s.exec(content ?? "")?.[1];
}

/** A power cut can empty both the lockfile and the status that says whose it is. */
function predatesBoot(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return (
    stats?.size === 0 && stats.mtimeMs < Date.now() - process.getBuiltinModule("node:os").uptime() * 1000
  );
}

/** Throws if a lockfile is in the way that neither this app's last loop nor its script left. */
export function refuseForeignLockfile(app: App, { lockfile }: Config, previous: Status | undefined): void {
  const wasOurs = previous && !hasEnded(previous) && previous.lockfile === lockfile;
  if (wasOurs || !lockfileExists(lockfile)) return;
  const maker = makerOf(lockfile);
  if (maker === app.stateDir || predatesBoot(lockfile)) return;
  throw maker
    ? new Problem(
        lockfile,
        "this lockfile belongs to another app",
        `Give ${app.name} a lockfile of its own, or stop that app`,
      )
    : new Problem(
        lockfile,
        "this lockfile exists, and ctl did not make it",
        `Clear it with \`ctl ${app.name} -k\``,
      );
}

export class Lockfile {
  readonly path: string;
  /** A self-locking script's lockfile cannot be missed before it has been made. */
  #expected: boolean;

  constructor(path: string, { expected }: { expected: boolean }) {
    this.path = path;
    this.#expected = expected;
  }

  /** Clears a leftover, and makes the lockfile unless the app does that itself. */
  static take({ stateDir }: App, { lockfile, selfLocking }: Config): Lockfile {
    makePrivateFolder(dirname(lockfile));
    rmSync(lockfile, { force: true });
    // Exclusive creation follows no symlink that another user has planted in a shared folder.
    if (!selfLocking)
      writeFileSync(lockfile, `${process.pid}\nctl ${stateDir}\n`, { flag: "wx", mode: PRIVATE_FILE });
    return new Lockfile(lockfile, { expected: !selfLocking });
  }

  look(): "present" | "awaited" | "removed" {
    if (!lockfileExists(this.path)) return this.#expected ? "removed" : "awaited";
    this.#expected = true;
    return "present";
  }

  remove(): void {
    this.#expected = false;
    ignoring(["ENOTDIR", "EACCES", "EPERM", "EROFS"], () => rmSync(this.path, { force: true }));
  }
}
