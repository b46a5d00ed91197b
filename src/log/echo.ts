import { write } from "node:fs";
import { errorCode } from "../errors.ts";
import { pollUntil } from "../os/wait.ts";
import { noteLine } from "./writer.ts";

const MAX_BACKLOG = 16 * 1024 * 1024;
const RETRY_MS = 5;
const FLUSH_TIMEOUT_MS = 2000;

/** Copies the log to stdout for `--run`. It writes from another thread, so a stalled reader stalls no app. */
export class StdoutEcho {
  #queue: Buffer[] = [];
  #backlog = 0;
  #skipped = 0;

  readonly write = (bytes: Buffer): void => {
    if (this.#backlog + bytes.length > MAX_BACKLOG) this.#skipped += bytes.length;
    else if (bytes.length > 0) {
      const idle = this.#backlog === 0;
      this.#backlog += bytes.length;
      this.#queue.push(Buffer.from(bytes));
      if (idle) this.#send(Buffer.alloc(0));
    }
  };

  /** True if all was written, false if the reader has stalled. */
  async flush(): Promise<boolean> {
    return (await pollUntil(() => this.#backlog === 0, { timeoutMs: FLUSH_TIMEOUT_MS })) ?? false;
  }

  #send(rest: Buffer): void {
    const bytes = rest.length > 0 ? rest : Buffer.concat(this.#queue.splice(0));
    write(1, bytes, (error, count) => {
      if (errorCode(error) === "EAGAIN") return void setTimeout(() => this.#send(bytes), RETRY_MS);
      const done = error ? bytes.length : count;
      this.#backlog -= done;
      if (this.#backlog > 0) return this.#send(bytes.subarray(done));
      const skipped = this.#skipped;
      this.#skipped = 0;
      if (skipped)
        this.write(Buffer.from(`\n${noteLine(`stdout fell behind: ${skipped} bytes are in the log only`)}`));
    });
  }
}
