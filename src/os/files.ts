import {
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { errorCode, ifExists, Problem } from "../errors.ts";

export const PRIVATE_FILE = 0o600;

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Readers see the old content or the new, never a part. With `durable`, so does a power cut. */
export function replaceFile(path: string, content: string | Uint8Array, { durable = false } = {}): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode: PRIVATE_FILE, flush: durable });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Reads a JSON file of ctl's own. One that is missing, or that a power cut emptied, gives undefined. */
export function readVersioned<T extends { version: number }>(path: string, version: T["version"]) {
  let stored: T | undefined;
  try {
    // Looking first costs less than the error of a read that fails.
    stored = statOf(path) && ifExists(() => JSON.parse(readFileSync(path, "utf8")) as T);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  if (stored && stored.version > version) {
    throw new Problem(path, `a newer ctl wrote this (format ${stored.version})`, "Upgrade ctl");
  }
  return stored?.version === version ? stored : undefined;
}

/** Undefined if nothing is there. */
export const statOf = (path: string) => ifExists(() => statSync(path, { throwIfNoEntry: false }));

/** None if the folder is not there. */
export const entriesOf = (folder: string) => ifExists(() => readdirSync(folder)) ?? [];

/** With its symlinks resolved, or as it is if it leads nowhere. */
export const realPath = (path: string) => ifExists(() => realpathSync.native(path)) ?? path;

export const isSameFile = (a: { ino: number; dev: number }, b: { ino: number; dev: number } | undefined) =>
  a.ino === b?.ino && a.dev === b.dev;

export function blockFor(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Writes everything, waiting for a slow reader even on a descriptor that was left non-blocking. */
export function writeFully(fd: number, content: string | Uint8Array): void {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  for (let done = 0; done < bytes.length;) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") throw error;
      blockFor(2);
    }
  }
}

/** For work that must go on, and whose exit status must hold, though nobody reads. */
export function writeRegardless(fd: number, content: string | Uint8Array): void {
  try {
    writeFully(fd, content);
  } catch {
    // There is nowhere left to say it.
  }
}

/** Changes whenever the file does. */
export function fingerprint(path: string): string {
  try {
    const stats = statOf(path);
    return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
  } catch {
    return "unreadable";
  }
}
