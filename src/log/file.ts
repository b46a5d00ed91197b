import {
  close,
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  openSync,
  readSync,
  renameSync,
  type Stats,
  unlinkSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { ifExists } from "../errors.ts";
import { isSameFile, makePrivateFolder, PRIVATE_FILE, statOf } from "../os/files.ts";
import { generation, NEWLINE } from "./paths.ts";

/** A line this long that starts in a file is sure to end within its size limit. */
const LINE_RESERVE = 64 * 1024;
// Non-blocking, in case the log is a FIFO or a terminal that nobody reads.
const APPEND =
  constants.O_RDWR | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK | constants.O_NOCTTY;

export interface Rotation {
  maxSize: number;
  keep: number;
}

/** One log file and its older generations. Throws when it cannot write. */
export class LogFile {
  readonly path: string;
  /** Bytes written since the last newline. */
  lineLength = 0;
  /** All the bytes that have reached the file, so that a caller can tell how far a failed write got. */
  written = 0;
  #open: { fd: number; stats: Stats } | undefined;
  #size = 0;

  constructor(path: string) {
    this.path = path;
  }

  /** Opens the file, anew if someone has moved or deleted it. */
  ensureOpen(): void {
    const stats = statOf(this.path);
    if (this.#open && isSameFile(this.#open.stats, stats)) {
      this.#size = stats!.size;
      if (this.#size === 0 && stats!.isFile()) this.lineLength = 0;
      return;
    }
    this.close();
    if (!stats) makePrivateFolder(dirname(this.path));
    const fd = openSync(this.path, APPEND, PRIVATE_FILE);
    this.#open = { fd, stats: fstatSync(fd) };
    this.#size = this.#open.stats.size;
    const last = Buffer.of(NEWLINE);
    if (this.#size > 0) readSync(fd, last, 0, 1, this.#size - 1);
    this.lineLength = last[0] === NEWLINE ? 0 : 1;
  }

  close(): void {
    if (this.#open) closeSync(this.#open.fd);
    this.#open = undefined;
  }

  /** Call `ensureOpen` first. Rotates only between lines, unless a line is longer than the limit. */
  write(bytes: Buffer, rotation: Rotation | undefined): void {
    if (!rotation || !this.#open!.stats.isFile()) return this.#append(bytes);
    const { maxSize, keep } = rotation;
    const reserve = Math.min(LINE_RESERVE, maxSize / 4);
    for (let rest = bytes; rest.length > 0;) {
      const room = maxSize - this.#size;
      if (rest.length <= room - reserve) return this.#append(rest);
      let take = room > 0 ? rest.lastIndexOf(NEWLINE, room - 1) + 1 : 0;
      if (take === 0 && (this.lineLength > 0 || this.#size === 0)) {
        // This line began in this file, so it ends here too, up to the limit's length.
        take = Math.min(rest.indexOf(NEWLINE) + 1 || rest.length, maxSize - this.lineLength);
      }
      if (take <= 0) this.#rotate(keep);
      else this.#append(rest.subarray(0, take));
      rest = rest.subarray(Math.max(take, 0));
    }
  }

  #append(bytes: Buffer): void {
    for (let done = 0; done < bytes.length;) {
      const count = writeSync(this.#open!.fd, bytes, done);
      done += count;
      this.#size += count;
      this.written += count;
      const newline = bytes.subarray(done - count, done).lastIndexOf(NEWLINE);
      this.lineLength = newline === -1 ? this.lineLength + count : count - newline - 1;
    }
  }

  #rotate(keep: number): void {
    const { mode } = fstatSync(this.#open!.fd);
    let oldest = 0;
    while (statOf(generation(this.path, oldest + 1))) oldest++;
    for (; oldest >= keep; oldest--) discard(generation(this.path, oldest));
    for (let age = oldest; age >= 0; age--) {
      ifExists(() => renameSync(generation(this.path, age), generation(this.path, age + 1)));
    }
    this.ensureOpen();
    fchmodSync(this.#open!.fd, mode & 0o777);
  }
}

const LARGE_FILE = 4 * 1024 * 1024;

function discard(path: string): void {
  // Freeing a large file takes milliseconds. That falls to its last close, which another thread can do.
  const fd = (statOf(path)?.size ?? 0) > LARGE_FILE ? ifExists(() => openSync(path, "r")) : undefined;
  try {
    ifExists(() => unlinkSync(path));
  } finally {
    if (fd !== undefined) close(fd, () => {});
  }
}
