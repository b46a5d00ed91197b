import { closeSync, openSync } from "node:fs";
import { PRIVATE_FILE } from "../os/files.ts";
import { PipeReader } from "../os/pipe-reader.ts";
import { nullDevice, pipe } from "../os/pipes.ts";
import { spawn } from "../os/spawn.ts";

/** A child that ends sooner is read only then, which costs a fraction of watching its pipe. */
const WATCH_AFTER_MS = 10;

/**
 * Carries one child's output to a sink. A child is not given its log file itself,
 * as `echo >/dev/stderr` would open that anew and empty it.
 */
export class ChildOutput {
  static readonly #outliving = new Set<ChildOutput>();
  /** For the child. Call `handedOver` once it has it. */
  readonly fd: number;
  readonly #reader: PipeReader;
  readonly #lateLog: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** `lateLog` gets what is written after this process has ended. The default is stdout. */
  constructor(sink: (bytes: Buffer) => void, lateLog?: string) {
    const [read, write] = pipe();
    this.fd = write;
    this.#reader = new PipeReader(read, sink);
    this.#lateLog = lateLog;
  }

  handedOver(): void {
    closeSync(this.fd);
    this.#timer = setTimeout(() => this.#reader.watch(), WATCH_AFTER_MS);
  }

  drain(): void {
    this.#reader.drain();
  }

  /** Passes on all that the child wrote. A program that it left running may write on, until `onClose`. */
  finish(onClose = () => {}): void {
    clearTimeout(this.#timer);
    if (this.#reader.drain()) return onClose();
    ChildOutput.#outliving.add(this);
    this.#reader.watch().on("close", () => (ChildOutput.#outliving.delete(this), onClose()));
  }

  /** Before this process ends: a program that outlives it would be killed by its next write to a closed pipe. */
  static leaveAll(): void {
    for (const output of ChildOutput.#outliving) {
      if (output.#reader.drain()) continue;
      const target = output.#lateLog ? openSync(output.#lateLog, "a", PRIVATE_FILE) : 1;
      // The pipe is non-blocking, which opening it anew undoes.
      const argv = ["cat", "/dev/stdin"];
      spawn({
        argv,
        cwd: "/",
        env: process.env,
        fds: [output.#reader.fd, target, nullDevice()],
        leads: "session",
      });
      output.#reader.close();
    }
  }
}
