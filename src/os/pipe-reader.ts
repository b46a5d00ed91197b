import { readSync } from "node:fs";
import type { Socket } from "node:net";
import { ignoring } from "../errors.ts";

/** Each chunk is handled before the next is read, so all readers can share this. */
const buffer = Buffer.allocUnsafeSlow(64 * 1024);
/** More than a pipe holds, so a writer that never pauses cannot hold up a `drain`. */
const CHUNKS_A_DRAIN = 17;

/** Reads a pipe or socket, which it then owns. It does not keep Node running. `sink` must copy what it keeps. */
export class PipeReader {
  readonly socket: Socket;
  readonly #fd: number;
  readonly #sink: (bytes: Buffer) => void;

  constructor(fd: number, sink: (bytes: Buffer) => void, { writable = false } = {}) {
    this.#fd = fd;
    this.#sink = sink;
    const onread = { buffer, callback: (length: number) => (sink(buffer.subarray(0, length)), true) };
    this.socket = new (process.getBuiltinModule("node:net").Socket)({ fd, readable: true, writable, onread });
    this.socket.on("error", () => {}).unref();
  }

  /** Passes on what is waiting now. True if the last writer has gone, and this is closed. */
  drain(): boolean {
    for (let left = CHUNKS_A_DRAIN; left > 0 && !this.socket.destroyed; left--) {
      const length = ignoring(["EAGAIN", "ECONNRESET"], () => readSync(this.#fd, buffer));
      if (length === undefined) break;
      if (length === 0) this.socket.destroy();
      else this.#sink(buffer.subarray(0, length));
    }
    return this.socket.destroyed;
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
