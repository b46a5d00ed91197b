import { closeSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { ifExists, reasonOf } from "../errors.ts";
import { NEWLINE } from "../log/paths.ts";
import { prefixLines } from "../log/writer.ts";
import { makePrivateFolder, PRIVATE_FILE, writeFully } from "../os/files.ts";
import { linePrefix, localTime } from "./log-line.ts";

export const isBanner = (line: string) => line.startsWith("######## ");

const banner = (text: string) => `######## ${text} - ${localTime()}\n`;

/** One attempt's part of a task's log. */
export class TaskLog {
  /** Why some of it could not be written. */
  failure: string | undefined;
  #fd: number | undefined;
  #midLine = false;

  /** Throws if it cannot be opened. With no path, all is discarded. */
  constructor(path: string | undefined, attempt: number) {
    if (!path) return;
    const open = () => openSync(path, "a", PRIVATE_FILE);
    this.#fd = ifExists(open) ?? (makePrivateFolder(dirname(path)), open());
    this.#append((attempt > 1 ? banner(`RESTART ATTEMPT ${attempt}`) : "") + banner("LOG START"));
  }

  #append(content: string | Buffer): void {
    try {
      if (this.#fd !== undefined) writeFully(this.#fd, content);
    } catch (error) {
      this.failure = reasonOf(error);
    }
  }

  readonly write = (bytes: Buffer): void => {
    this.#append(bytes);
    this.#midLine = bytes.at(-1) !== NEWLINE;
  };

  readonly writeAsInfo = (bytes: Buffer): void => {
    if (this.#fd !== undefined) this.write(prefixLines(bytes, linePrefix("INFO"), this.#midLine));
  };

  end(failure: string | undefined): void {
    this.#append((this.#midLine ? "\n" : "") + banner(failure ? `LOG END: ${failure}` : "LOG END"));
    this.#midLine = false;
  }

  readonly close = (): void => {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  };
}
