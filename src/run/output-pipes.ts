import { closeSync } from "node:fs";
import { PipeReader } from "../os/pipe-reader.ts";
import { makeBlocking, pipe } from "../os/pipes.ts";

type Sink = (bytes: Buffer) => void;

interface Line {
  fd: number;
  reader: PipeReader;
  sink: Sink;
}

/**
 * Pipes for children's output, used again and again. A child is not given its log file itself,
 * as `echo >/dev/stderr` would open that anew and empty it.
 */
export class OutputPipes implements Disposable {
  readonly #free: Line[] = [];

  /** Dispose of it when the child's whole tree is gone, which passes on the last of its output. */
  borrow(sink: Sink): { fd: number } & Disposable {
    const line = this.#free.pop() ?? this.#make(sink);
    line.sink = sink;
    // A Node program that is killed leaves its stdout non-blocking.
    makeBlocking(line.fd);
    return {
      fd: line.fd,
      [Symbol.dispose]: () => {
        line.reader.drain();
        this.#free.push(line);
      },
    };
  }

  #make(sink: Sink): Line {
    const [read, fd] = pipe();
    const line: Line = { fd, sink, reader: new PipeReader(read, (bytes) => line.sink(bytes)) };
    return line;
  }

  [Symbol.dispose](): void {
    for (const { fd, reader } of this.#free.splice(0)) {
      closeSync(fd);
      reader.socket.destroy();
    }
  }
}
