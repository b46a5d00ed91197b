import { fstatSync } from "node:fs";
import { errorCode } from "../errors.ts";
import { writeFully, writeRegardless } from "../os/files.ts";

// process.stdout costs milliseconds to set up, and would keep the caller's terminal open in a loop.

/** Writes to stdout. A reader that has gone, as `head` does, ends the command quietly. */
export function write(content: string | Uint8Array): void {
  try {
    writeFully(1, content);
  } catch (error) {
    if (!["EPIPE", "ECONNRESET"].includes(errorCode(error) ?? "")) throw error;
    process.exit(0);
  }
}

export const print = (line: string) => write(`${line}\n`);

export const printJson = (value: unknown) => print(JSON.stringify(value));

export const printError = (line: string) => writeRegardless(2, `${line}\n`);

/** Unlike `print`, it lets the command go on though nobody reads. */
export const printProgress = (line: string) => writeRegardless(1, `${line}\n`);

export const isTerminal = (fd: number) =>
  fstatSync(fd).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(fd);
