import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import { asProblem, ignoring } from "../../errors.ts";
import type { bgprocVariables } from "../../jobs/environment.ts";
import type { Log } from "../../loop/kind.ts";
import { makePrivateFolder, PRIVATE_FILE, writeRegardless } from "../../os/files.ts";
import { printError, printProgress } from "../print.ts";

/** bgproc's own lines, which have the form of `printlog`'s and `send-error`'s. */
export class BgprocLog implements Log {
  readonly #variables: ReturnType<typeof bgprocVariables>;
  readonly #quiet: boolean;

  constructor(variables: ReturnType<typeof bgprocVariables>, quiet: boolean) {
    this.#variables = variables;
    this.#quiet = quiet;
  }

  #stamped(lines: readonly string[]): string {
    const { DATE_FMT: format } = this.#variables;
    const date =
      format === "+%s"
        ? Math.floor(Date.now() / 1000)
        : process
            .getBuiltinModule("node:child_process")
            .spawnSync("date", [format])
            .stdout?.toString()
            .trimEnd();
    return lines.map((line) => `${date}:${line}`).join("\n");
  }

  /** Even with nothing to add, so that the file is private before a job's `printlog` could make it. */
  append(text = ""): void {
    const { LOGFILE: path } = this.#variables;
    try {
      ignoring(["EEXIST"], () => makePrivateFolder(dirname(path)));
      appendFileSync(path, text && `${text}\n`, { mode: PRIVATE_FILE });
    } catch (error) {
      printError(asProblem(error).message);
    }
  }

  say(lines: readonly string[]): void {
    if (this.#quiet) return;
    const text = this.#stamped(lines);
    this.append(text);
    printProgress(text);
  }

  warn(line: string): void {
    if (!this.#quiet) printError(line);
  }

  readonly note = (text: string): void => {
    this.append(this.#stamped([`error:${text}`]));
    printError(text);
  };

  readonly write = (bytes: Uint8Array): void => writeRegardless(1, bytes);
}
