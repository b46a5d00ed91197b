// What is kept of each job, in the app's state folder: its last runs, their output and its schedule.
import { basename, dirname, join } from "node:path";
import type { App, Config } from "../config/config.ts";
import { makePrivateFolder, readVersioned, realPath, replaceFile } from "../os/files.ts";
import { xdgFolder } from "../os/folders.ts";
import { shortHash } from "../os/hash.ts";
import type { Job } from "./discover.ts";
import type { Gate } from "./stamps.ts";

const RUNS_KEPT = 20;

export interface Run {
  /** An ISO time. */
  started: string;
  /** Null if its runner was killed. */
  duration_ms: number | null;
  result: "ok" | "failed" | "interrupted";
  exit: number | null;
  /** Follows the job's name: `exited with status 3`. */
  reason: string;
  attempt: number;
  /** The last message that it gave to `send-error`. */
  error: string | null;
}

export interface JobRecord {
  version: 1;
  /** Oldest first. */
  runs: Run[];
  /** The time that its `cron` counts from. */
  scheduled?: number;
  /** The edition of the file that the next two are true of. */
  edition?: string;
  /** The gates that it last asked, if the file does not spell them all out. */
  gates?: Gate[] | undefined;
  /** A failure before any gate opened. It stands only until the file next gets through. */
  stumble?: Run | undefined;
}

/** Gives the function that says where a job's record is. Its output is beside it, in `logOf` that. */
export function recordsOf({ stateDir }: App, { folder }: Pick<Config, "folder">): (job: Job) => string {
  // Jobs beside the cfg keep their records in a new release. The user's own keep theirs whichever cfg names them.
  const home = folder === realPath(join(xdgFolder("CONFIG"), "ctl")) ? undefined : `${folder}/`;
  return ({ file }) => {
    const key = home && file.startsWith(home) ? file.slice(home.length) : file;
    return `${stateDir}/jobs/${basename(file).slice(0, 40)}.${shortHash(key)}.json`;
  };
}

export const logOf = (record: string) => record.replace(/json$/, "log");

/** What was learnt from another edition of the file is left out. */
export function readRecord(path: string, edition?: string): JobRecord {
  const record = readVersioned<JobRecord>(path, 1) ?? { version: 1, runs: [] };
  return edition === undefined || edition === record.edition
    ? record
    : { ...record, edition, gates: undefined, stumble: undefined };
}

export function writeRecord(path: string, record: JobRecord, { durable = false } = {}): void {
  makePrivateFolder(dirname(path));
  replaceFile(path, JSON.stringify({ ...record, runs: record.runs.slice(-RUNS_KEPT) }), { durable });
}

export const lastRunOf = ({ stumble, runs }: JobRecord) => stumble ?? runs.at(-1);
