import { fstatSync } from "node:fs";
import { errorCode } from "../errors.ts";
import { writeFully } from "../os/files.ts";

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

function tryPrint(fd: number, line: string): void {
  try {
    writeFully(fd, `${line}\n`);
  } catch {
    // There is nowhere left to say it.
  }
}

export const printError = (line: string) => tryPrint(2, line);

/** For a command whose work must go on, and whose exit status must hold, though nobody reads. */
export const printProgress = (line: string) => tryPrint(1, line);

export const isTerminal = (fd: number) =>
  fstatSync(fd).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(fd);
