import { globSync } from "node:fs";
import { statOf } from "../os/files.ts";

export const NEWLINE = 0x0a;

/** Where a log is: its path, and a glob for its other names if the path holds a date. */
export interface LogPlace {
  logfile: string;
  logPattern?: string | null | undefined;
}

/** `LOG`, then `LOG.1`, `LOG.2` and so on, from newest to oldest. */
export const generation = (logfile: string, age: number) => (age === 0 ? logfile : `${logfile}.${age}`);

/** The file being written now. */
export function currentLog({ logfile, logPattern }: LogPlace): string {
  if (!logPattern) return logfile;
  const dated = globSync(logPattern).map((path) => ({ path, time: statOf(path)?.mtimeMs ?? 0 }));
  return dated.toSorted((a, b) => a.time - b.time || a.path.localeCompare(b.path)).at(-1)?.path ?? logfile;
}
