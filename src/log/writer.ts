import { dirname } from "node:path";
import { reasonOf } from "../errors.ts";
import { makePrivateFolder } from "../os/files.ts";
import { LogFile, type Rotation } from "./file.ts";
import { currentLog, type LogPlace, NEWLINE } from "./paths.ts";

export interface LogSettings extends LogPlace {
  /** Undefined for a log that the app writes itself. */
  rotation: Rotation | undefined;
  timestamps: boolean;
}

/** Stamping goes by slices, as a chunk of bare newlines grows 26 times. */
const STAMP_SLICE = 16 * 1024;

export const noteLine = (text: string) => `${new Date().toISOString()} ctl: ${text.replaceAll("\n", " ")}\n`;

/** Matches the time at the start of a line, and takes in `ctl:` if the line is ctl's own. */
export const LINE_PREFIX = /^\d{4}-\d\d-\d\dT[\d:.]+Z (ctl: )?/;

export const isNote = (line: string) => LINE_PREFIX.exec(line)?.[1] !== undefined;

/** Puts ASCII text before each line that begins in these bytes, whatever their encoding. */
export const prefixLines = (bytes: Buffer, prefix: string, midLine: boolean) =>
  Buffer.from(
    (midLine ? "" : prefix) + bytes.toString("latin1").replace(/\n(?=[^])/g, `\n${prefix}`),
    "latin1",
  );

/** An app's log. Never throws and never waits: what cannot be written is counted, and owned up to later. */
export class LogWriter {
  settings: LogSettings;
  /** Also gets all that is logged. It must copy what it keeps. */
  echo: ((bytes: Buffer) => void) | undefined;
  #file: LogFile | undefined;
  #dropped: { bytes: number; reason: string } | undefined;
  #midLine = false;
  #closed = false;

  constructor(settings: LogSettings) {
    this.settings = settings;
  }

  /** Throws if the log cannot be opened. For one that the app writes itself, only makes its folder. */
  prepare(): void {
    if (this.settings.rotation) this.#open().close();
    else makePrivateFolder(dirname(this.settings.logfile));
  }

  #open(): LogFile {
    const path = this.settings.rotation ? this.settings.logfile : currentLog(this.settings);
    if (this.#file?.path !== path) {
      this.#file?.close();
      this.#file = new LogFile(path);
    }
    this.#file.ensureOpen();
    return this.#file;
  }

  write(output: Uint8Array): void {
    const bytes = Buffer.from(output.buffer, output.byteOffset, output.length);
    if (!this.settings.timestamps) return this.#store(bytes);
    const stamp = `${new Date().toISOString()} `;
    for (let start = 0; start < bytes.length; start += STAMP_SLICE) {
      this.#store(prefixLines(bytes.subarray(start, start + STAMP_SLICE), stamp, this.#midLine));
    }
  }

  note(text: string): void {
    this.#store(Buffer.from(noteLine(text)), { ownLine: true });
  }

  /** Says how much was dropped, if anything was and there is room now. */
  retry(): void {
    if (this.#dropped) this.#store(Buffer.alloc(0));
  }

  /** Closes the file until the next write. */
  release(): void {
    this.#file?.close();
  }

  /** Writes nothing more, and so brings back no folder that is being deleted. */
  close(): void {
    this.#closed = true;
    this.release();
  }

  #store(bytes: Buffer, { ownLine = false } = {}): void {
    if (ownLine && this.#midLine) this.echo?.(Buffer.of(NEWLINE));
    this.echo?.(bytes);
    if (bytes.length > 0) this.#midLine = bytes.at(-1) !== NEWLINE;
    if (this.#closed) return;
    let stored = () => 0;
    try {
      const file = this.#open();
      const { rotation } = this.settings;
      if ((ownLine || this.#dropped) && file.lineLength > 0) file.write(Buffer.of(NEWLINE), undefined);
      if (this.#dropped) {
        file.write(
          Buffer.from(noteLine(`dropped ${this.#dropped.bytes} bytes of output: ${this.#dropped.reason}`)),
          rotation,
        );
        this.#dropped = undefined;
      }
      const before = file.written;
      stored = () => file.written - before;
      file.write(bytes, rotation);
    } catch (error) {
      this.#dropped = {
        bytes: (this.#dropped?.bytes ?? 0) + bytes.length - stored(),
        reason: reasonOf(error),
      };
    }
  }
}
