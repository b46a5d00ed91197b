// Talking to a child in lines of JSON. Its side is parent-line.ts.
import { closeSync } from "node:fs";
import type { Socket } from "node:net";
import { byLine, PipeReader } from "../os/pipe-reader.ts";
import { pipe } from "../os/pipes.ts";

/** Writes to a pipe, which it then owns, without ever blocking. A reader that has gone is no error. */
export const pipeWriter = (fd: number): Socket =>
  new (process.getBuiltinModule("node:net").Socket)({ fd, readable: false }).on("error", () => {}).unref();

export class ChildLine<In, Out> {
  /** For the child's descriptors 3 and 4. Call `handedOver` once it has them. */
  readonly fds: readonly number[];
  readonly #writer: Socket;
  readonly #reader: PipeReader;

  constructor(onMessage: (message: In) => void) {
    const [theirRead, write] = pipe();
    const [read, theirWrite] = pipe();
    this.fds = [theirRead, theirWrite];
    this.#writer = pipeWriter(write);
    this.#reader = new PipeReader(
      read,
      byLine((line) => {
        let message: In;
        try {
          message = JSON.parse(line);
        } catch {
          return; // The user's code has written to a descriptor that is not its own.
        }
        onMessage(message);
      }),
    );
    this.#reader.watch();
  }

  handedOver(): void {
    this.fds.forEach((fd) => closeSync(fd));
  }

  send(message: Out): void {
    this.#writer.write(`${JSON.stringify(message)}\n`);
  }

  hangUp(): void {
    this.#writer.destroy();
  }

  /** Handles what the child has sent already, and lets go. */
  close(): void {
    this.#reader.drain();
    this.#reader.close();
    this.hangUp();
  }
}
