// The status file. The loop replaces it atomically, and anyone may read it without the loop's help.
import { join } from "node:path";
import type { KindName } from "../config/config.ts";
import { counted } from "../config/values.ts";
import type { LogPlace } from "../log/paths.ts";
import { readVersioned, replaceFile, statOf } from "../os/files.ts";
import { shortHash } from "../os/hash.ts";
import type { ProcessId } from "../os/processes.ts";

export type State = "starting" | "running" | "waiting" | "backoff" | "stopping" | "stopped" | "failed";

export interface LastExit {
  /** As a shell would give it. */
  code: number | "unknown";
  signal: string | null;
  reason: string;
  at: string;
}

/** The part of the status that a kind writes. */
export interface Report {
  state: State;
  restarts: number;
  last_exit: LastExit | null;
  /** When the next run is due, as an ISO time. */
  next_run: string | null;
  /** Why `--status` should exit 1 though the loop is well, such as `2 jobs failed: a, b`. */
  failing: string | null;
  /** A lasting child that the next loop takes over, and does not end, if this one is killed. */
  run: { main: ProcessId; tag: string; group: boolean; began: number } | null;
}

const NAMES_SHOWN = 5;

/** A `failing` text, such as `2 jobs failed: a, b`. */
export function failuresOf(noun: string, names: Iterable<string>, count: number): string {
  const shown = [...Iterator.from(names).take(NAMES_SHOWN), ...(count > NAMES_SHOWN ? ["..."] : [])];
  return `${counted(count, noun)} failed: ${shown.join(", ")}`;
}

export interface Status extends Report {
  version: 1;
  app: string;
  kind: KindName;
  /** When the app was last started or bounced, as an ISO time. */
  started: string;
  /** When `state` or the main process last changed, as an ISO time. */
  since: string;
  cfg: string;
  cfg_error: string | null;
  /** What the cfg's path led to at the start or the last bounce: the file, and its folder's inode. */
  resolved: { file: string; folder: string };
  logfile: string;
  log_pattern: string | null;
  lockfile: string;
  self_locking: boolean;
  loop: ProcessId;
  guardian: ProcessId | null;
  /** What has come to the loop from its children. If it is killed, nothing else may tell whose they are. */
  orphans: ProcessId[];
}

const statusPath = (stateDir: string) => join(stateDir, "status.json");

export const readStatus = (stateDir: string) => readVersioned<Status>(statusPath(stateDir), 1);

export const writeStatus = (stateDir: string, status: Status) =>
  replaceFile(statusPath(stateDir), JSON.stringify(status));

/** True if the loop that wrote this ended in good order. */
export const hasEnded = ({ state }: Status) => state === "stopped" || state === "failed";

export const logPlaceOf = (status: Status): LogPlace => ({
  logfile: status.logfile,
  logPattern: status.log_pattern,
});

/** What marks the children of an app's loop. It outlasts the state folder, being made from its path. */
export const ownerOf = (stateDir: string) => shortHash(stateDir);

/** Tells a folder that has been moved from another that has taken its place. */
export function folderIdentity(folder: string): string {
  const stats = statOf(folder);
  return `${stats?.dev}:${stats?.ino}:${stats?.birthtimeMs}`;
}
