import { closeSync, readSync } from "node:fs";
import type { Socket } from "node:net";
import { ignoring } from "../errors.ts";
import { makeNonBlocking } from "./pipes.ts";

/** Each chunk is handled before the next is read, so all readers can share this. */
const buffer = Buffer.allocUnsafeSlow(64 * 1024);
/** More than a pipe holds, so a writer that never pauses cannot hold up a `drain`. */
const CHUNKS_A_DRAIN = 17;

/** Reads a pipe, which it then owns. `sink` must copy what it keeps. */
export class PipeReader {
  readonly fd: number;
  readonly #sink: (bytes: Buffer) => void;
  #socket: Socket | undefined;
  #closed = false;

  constructor(fd: number, sink: (bytes: Buffer) => void) {
    this.fd = fd;
    this.#sink = sink;
    if (!makeNonBlocking(fd)) this.watch();
  }

  /** From now on, passes on whatever arrives. That does not keep Node running. */
  watch(): Socket {
    const onread = { buffer, callback: (length: number) => (this.#sink(buffer.subarray(0, length)), true) };
    const { Socket } = process.getBuiltinModule("node:net");
    return (this.#socket ??= new Socket({ fd: this.fd, writable: false, onread })
      .on("error", () => {})
      .unref());
  }

  get #isClosed(): boolean {
    return this.#socket?.destroyed ?? this.#closed;
  }

  /** Passes on what is waiting now. True if the last writer has gone, and this is closed. */
  drain(): boolean {
    for (let left = CHUNKS_A_DRAIN; left > 0 && !this.#isClosed; left--) {
      const length = ignoring(["EAGAIN"], () => readSync(this.fd, buffer));
      if (length === undefined) break;
      if (length === 0) this.close();
      else this.#sink(buffer.subarray(0, length));
    }
    return this.#isClosed;
  }

  close(): void {
    if (this.#socket) this.#socket.destroy();
    else if (!this.#closed) closeSync(this.fd);
    this.#closed = true;
  }
}

/** A sink that calls `onLine` for each whole line. */
export function byLine(onLine: (line: string) => void): (bytes: Buffer) => void {
  let partial: Buffer[] = [];
  return (bytes) => {
    const end = bytes.lastIndexOf("\n");
    const whole = end < 0 ? undefined : Buffer.concat([...partial, bytes.subarray(0, end)]).toString();
    if (end >= 0) partial = [];
    if (end + 1 < bytes.length) partial.push(Buffer.from(bytes.subarray(end + 1)));
    for (const line of whole?.split("\n") ?? []) onLine(line);
  };
}
