import { closeSync } from "node:fs";
import { PipeReader } from "../os/pipe-reader.ts";
import { nullDevice, pipe } from "../os/pipes.ts";
import { spawn } from "../os/spawn.ts";

/** Carries one run's output to a sink. A program that the job leaves running may write on. */
export class JobOutput {
  static readonly #outliving = new Set<JobOutput>();
  /** For the job. Call `handedOver` once it has it. */
  readonly fd: number;
  readonly #read: number;
  readonly #reader: PipeReader;

  constructor(sink: (bytes: Buffer) => void) {
    [this.#read, this.fd] = pipe();
    this.#reader = new PipeReader(this.#read, sink);
  }

  handedOver(): void {
    closeSync(this.fd);
  }

  /** Passes on all that the job wrote. `onClose` is called once nothing more can come. */
  finish(onClose: () => void): void {
    if (this.#reader.drain()) return onClose();
    JobOutput.#outliving.add(this);
    this.#reader.socket.on("close", () => (JobOutput.#outliving.delete(this), onClose()));
  }

  /** Before this process ends: a program that outlives it would be killed by its next write to a closed pipe. */
  static leaveToStdout(): void {
    for (const output of JobOutput.#outliving) {
      if (output.#reader.drain()) continue;
      // The reader made the pipe non-blocking, which opening it anew undoes.
      const argv = ["cat", "/dev/stdin"];
      spawn({ argv, cwd: "/", env: process.env, fds: [output.#read, 1, nullDevice()], newSession: true });
    }
  }
}
