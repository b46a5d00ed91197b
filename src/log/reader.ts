import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from "node:fs";
import { ifExists } from "../errors.ts";
import { isSameFile, statOf } from "../os/files.ts";
import { currentLog, generation, type LogPlace, NEWLINE } from "./paths.ts";

const CHUNK = 64 * 1024;
/** Enough of what was last read to tell that the file was truncated and has grown again. */
const MEMORY = 64;
const FILE_CLOCK_GRAIN_MS = 20;

interface Open {
  fd: number;
  stats: Stats;
}

function openLog(path: string): Open | undefined {
  const fd = ifExists(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  const stats = fstatSync(fd);
  if (stats.isFile()) return { fd, stats };
  closeSync(fd);
  return undefined;
}

const closeAll = (files: readonly Open[]) => files.forEach(({ fd }) => closeSync(fd));

/**
 * Opens the generations from the newest back, until `isEnough`, and gives them oldest first.
 * A rotation moves each file the way this walks, so it can show one twice or leave a gap of one, but hides none.
 */
function openGenerations(path: string, isEnough: (file: Open) => boolean): Open[] {
  const files: Open[] = [];
  const newest = statOf(path);
  for (let age = 0, missing = 0; missing < 2; age++) {
    const file = openLog(generation(path, age));
    missing = file ? 0 : missing + 1;
    if (!file) continue;
    if (files.some(({ stats }) => isSameFile(stats, file.stats))) closeSync(file.fd);
    else if (files.unshift(file) && isEnough(file)) break;
  }
  // A second rotation could have put a newer file behind an older one.
  if (statOf(path)?.ino === newest?.ino) return files;
  closeAll(files);
  return [];
}

/** Reads a log onwards from some point, through rotation, truncation and replacement. */
export class LogReader implements Disposable {
  /** Called if rotation deleted a file before it was reached. */
  onGap: (() => void) | undefined;
  readonly #place: () => LogPlace;
  readonly #buffer = Buffer.allocUnsafeSlow(CHUNK);
  /** The file being read, then the newer ones that are already open. */
  #files: Open[] = [];
  #position = 0;
  readonly #began = Date.now() - FILE_CLOCK_GRAIN_MS;
  #lastRead: Buffer = Buffer.alloc(0);

  /** Begins `lines`, or at most `maxBytes`, from the end. Reads back only that far, whatever the log's size. */
  constructor(place: LogPlace | (() => LogPlace), lines: number, maxBytes = Infinity) {
    this.#place = typeof place === "function" ? place : () => place;
    const path = currentLog(this.#place());
    let wanted = 0;
    let atEnd = true;
    let allowed = 0;
    const holdsStart = ({ fd, stats }: Open) => {
      this.#position = stats.size;
      while (wanted > 0 && allowed > 0 && this.#position > 0) {
        const start = Math.max(0, this.#position - Math.min(CHUNK, allowed));
        allowed -= this.#position - start;
        const chunk = this.#buffer.subarray(0, readSync(fd, this.#buffer, 0, this.#position - start, start));
        // The newline that ends the log ends a line, and begins none.
        let index = chunk.length - (atEnd ? 1 : 0);
        atEnd = false;
        while (index > 0 && (index = chunk.lastIndexOf(NEWLINE, index - 1)) >= 0 && --wanted > 0);
        this.#position = wanted > 0 ? start : start + index + 1;
      }
      return wanted === 0 || allowed === 0;
    };
    do {
      [wanted, allowed, atEnd] = [lines, maxBytes, true];
      this.#files = openGenerations(path, holdsStart);
    } while (this.#files.length === 0 && statOf(path)?.isFile());
    if (this.#files.length === 0) this.#position = 0;
  }

  /** The bytes from here to where the log ended when this was made. Each chunk is valid until the next. */
  *snapshot(): Generator<Buffer> {
    for (;;) {
      const [file, newer] = this.#files;
      const left = (file?.stats.size ?? 0) - this.#position;
      const chunk = left > 0 ? this.#readOn(Math.min(left, CHUNK)) : undefined;
      if (chunk) yield chunk;
      else if (newer) this.#advance();
      else return;
    }
  }

  /** The next bytes, or undefined if there are none yet. They are valid until the next call. */
  read(): Buffer | undefined {
    for (;;) {
      const chunk = this.#readOn(CHUNK);
      if (chunk) return chunk;
      // A file that has a successor is complete, but only from the moment that the successor was seen.
      if (this.#files.length > 1) this.#advance();
      else if (!this.#openNewer()) return undefined;
    }
  }

  #readOn(length: number): Buffer | undefined {
    const fd = this.#files[0]?.fd;
    if (fd === undefined) return undefined;
    const known = this.#lastRead;
    const again = this.#buffer.subarray(
      0,
      readSync(fd, this.#buffer, 0, known.length, this.#position - known.length),
    );
    if (!again.equals(known) || (known.length === 0 && fstatSync(fd).size < this.#position)) this.#rewind();
    const chunk = this.#buffer.subarray(0, readSync(fd, this.#buffer, 0, length, this.#position));
    if (chunk.length === 0) return undefined;
    this.#position += chunk.length;
    this.#lastRead = Buffer.from(chunk.subarray(-MEMORY));
    return chunk;
  }

  #rewind(): void {
    this.#position = 0;
    this.#lastRead = Buffer.alloc(0);
  }

  #advance(): void {
    closeSync(this.#files.shift()!.fd);
    this.#rewind();
  }

  #openNewer(): boolean {
    const path = currentLog(this.#place());
    const reading = this.#files[0];
    const newest = statOf(path);
    if (!newest?.isFile() || (reading && isSameFile(reading.stats, newest))) return false;
    const isReading = ({ stats }: Open) => isSameFile(stats, reading?.stats);
    // If the file in hand was deleted or moved away, what was written after it is what is still to come.
    const since = reading ? fstatSync(reading.fd).mtimeMs : this.#began;
    const isOld = (file: Open) =>
      isReading(file) || (file.stats.mtimeMs < since && !isSameFile(file.stats, newest));
    const files = openGenerations(path, isOld);
    if (files.length === 0) return true;
    if (isOld(files[0]!)) closeAll(files.splice(0, 1));
    else if (reading && files.length > 1) this.onGap?.();
    this.#files.push(...files);
    return files.length > 0;
  }

  [Symbol.dispose](): void {
    closeAll(this.#files.splice(0));
  }
}

const MAX_EXCERPT = 16 * 1024;

/** The last lines of a log as text, cut to a size that is fit to show in a message. */
export function lastLines(place: LogPlace, lines: number): string {
  using reader = new LogReader(place, lines, MAX_EXCERPT);
  return Buffer.concat(Array.from(reader.snapshot(), (chunk) => Buffer.from(chunk))).toString();
}
