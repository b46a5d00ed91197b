import { constants, openSync, readSync } from "node:fs";
import { ignoring } from "../errors.ts";
import { ensureFifo, resizePipe } from "../os/pipes.ts";

const DEFAULT_PIPE_BYTES = 64 * 1024;
const GROWN_PIPE_BYTES = 1024 * 1024;

/**
 * Carries children's output to the log, through a named FIFO. They hold it open both ways,
 * so it outlives a killed loop: they get no SIGPIPE, and what they write waits for the next one.
 */
export class OutputPump {
  readonly #fd: number;
  readonly #path: string;
  readonly #sink: (bytes: Uint8Array) => void;
  // Untouched pages cost nothing, so a quiet app never pays for the size.
  readonly #buffer = Buffer.allocUnsafeSlow(GROWN_PIPE_BYTES);
  #grown = false;
  #busy = false;

  constructor(path: string, sink: (bytes: Uint8Array) => void) {
    ensureFifo(path);
    this.#fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
    // This way to the FIFO still works when the state folder has been removed.
    this.#path = process.platform === "linux" ? `/proc/self/fd/${this.#fd}` : path;
    this.#sink = sink;
  }

  /** A descriptor for one child. Each needs its own, as a Node app leaves it non-blocking. */
  openForChild(): number {
    return openSync(this.#path, constants.O_RDWR);
  }

  /** Apart from the constructor so that the app can be started before node:net is loaded. */
  start(): void {
    const { Socket } = process.getBuiltinModule("node:net");
    const onread = { buffer: this.#buffer, callback: (length: number) => this.#pass(length) };
    new Socket({ fd: this.#fd, readable: true, writable: false, onread }).resume();
  }

  /** Passes on what is waiting now, so that a line of ctl's comes after the output that it speaks of. */
  drain(): void {
    const length = ignoring(["EAGAIN"], () => readSync(this.#fd, this.#buffer));
    if (length) this.#pass(length);
  }

  /** Gives back a grown pipe that has been idle since the last call: pipe memory is rationed per user. */
  relax(): void {
    if (this.#grown && !this.#busy) this.#resize(false);
    this.#busy = false;
  }

  #resize(grown: boolean): void {
    this.#grown = grown;
    resizePipe(this.#fd, grown ? GROWN_PIPE_BYTES : DEFAULT_PIPE_BYTES);
  }

  #pass(length: number): true {
    if (length >= DEFAULT_PIPE_BYTES / 2) {
      this.#busy = true;
      if (!this.#grown) this.#resize(true);
    }
    this.#sink(this.#buffer.subarray(0, length));
    return true;
  }
}
