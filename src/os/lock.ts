import { closeSync, constants, fstatSync, openSync } from "node:fs";
import { errorCode } from "../errors.ts";
import { isSameFile, PRIVATE_FILE, statOf } from "./files.ts";
import { checked, libc } from "./libc.ts";

const LOCK_EX = 2;
const LOCK_NB = 4;

/** A kernel lock. It ends with its owner, however the owner ends, and no child inherits it. */
export interface Lock extends Disposable {
  readonly fd: number;
  /** False once someone has removed or replaced the path, after which the lock excludes nobody. */
  isIntact(): boolean;
  release(): void;
}

function acquire(path: string, operation: number): Lock {
  const create = statOf(path)?.isDirectory() ? 0 : constants.O_CREAT;
  const fd = openSync(path, constants.O_RDONLY | create, PRIVATE_FILE);
  const opened = fstatSync(fd);
  let held = true;
  const release = () => {
    if (held) closeSync(fd);
    held = false;
  };
  const isIntact = () => isSameFile(opened, statOf(path));
  try {
    checked(libc.flock(fd, operation), "lock", path);
    if (isIntact()) return { fd, isIntact, release, [Symbol.dispose]: release };
  } catch (error) {
    if (errorCode(error) !== "EINTR") {
      release();
      throw error;
    }
  }
  release();
  return acquire(path, operation);
}

/** Locks a folder, or a file that is made if missing. Undefined if another holds it. */
export function tryLock(path: string): Lock | undefined {
  try {
    return acquire(path, LOCK_EX | LOCK_NB);
  } catch (error) {
    if (errorCode(error) === "EAGAIN") return undefined;
    throw error;
  }
}

/** Blocks the whole process until the lock is had, so it is for locks that are held only a moment. */
export const lock = (path: string) => acquire(path, LOCK_EX);

const F_SETSIG = 10;
const F_SETLEASE = 1024;
const F_RDLCK = 0;
const SIGURG = 23;

/** Linux refuses a read lease on a file that some process has open for writing. */
export function isOpenForWriting(path: string): boolean {
  if (process.platform !== "linux") return false;
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    // A writer that arrives during the lease sends a signal. The default, SIGIO, would be fatal.
    libc.fcntl(fd, F_SETSIG, SIGURG);
    checked(libc.fcntl(fd, F_SETLEASE, F_RDLCK), "lease", path);
    return false;
  } catch (error) {
    return errorCode(error) === "EAGAIN";
  } finally {
    closeSync(fd);
  }
}
