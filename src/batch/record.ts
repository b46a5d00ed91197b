// What ctl keeps of a batch's latest run, so that it can be looked at without sourcing the profile.
import { join } from "node:path";
import { makePrivateFolder, readVersioned, realPath, replaceFile } from "../os/files.ts";
import { ctlHome } from "../os/folders.ts";
import { shortHash } from "../os/hash.ts";
import type { ProcessId } from "../os/processes.ts";
import type { TaskState } from "./tasks/task.ts";

export type Outcome = "success" | "failure" | "aborted";

export interface Result {
  id: number;
  name: string;
  state: TaskState;
  elapsedMs: number;
  logfile?: string | undefined;
  failure?: string | undefined;
}

export interface RunRecord {
  version: 1;
  runner: ProcessId;
  /** The app's loop began it, and so resumes it if it is cut short. */
  byLoop: boolean;
  started: string;
  /** Holds the states until `end` does. */
  ctllog: string;
  end?: {
    at: string;
    outcome: Outcome;
    /** A signal or `-k` ended it, and not `--abort`. */
    stopped: boolean;
    zip: string | undefined;
    results: Result[];
  };
}

/** Stands in for an app's state folder when `pyrunner` or a driver runs these files. */
export const projectFolder = (profile: string, tasks = "") =>
  join(ctlHome(), "batches", shortHash(`${realPath(profile)}\0${tasks && realPath(tasks)}`));

const recordPath = (stateDir: string) => join(stateDir, "batch.json");

export const readRecord = (stateDir: string) => readVersioned<RunRecord>(recordPath(stateDir), 1);

export function writeRecord(stateDir: string, record: RunRecord): void {
  makePrivateFolder(stateDir);
  replaceFile(recordPath(stateDir), JSON.stringify(record), { durable: record.byLoop });
}
