// A job that is under way. Its file is the lock that keeps it to one copy, whichever of the user's runners has it,
// and says what must be undone if it never ends.
import { appendFileSync, readFileSync, unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ifExists } from "../errors.ts";
import { entriesOf, makePrivateFolder, realPath, statOf } from "../os/files.ts";
import { ctlHome } from "../os/folders.ts";
import { shortHash } from "../os/hash.ts";
import { type Lock, tryLock } from "../os/lock.ts";
import { isAlive, type ProcessId } from "../os/processes.ts";
import type { Job } from "./discover.ts";
import type { Run } from "./records.ts";
import type { Claim } from "./stamps.ts";

export interface Flight {
  version: 1;
  name: string;
  /** The path of its record. */
  record: string;
  runner: ProcessId;
  /** The marks of its processes. */
  owner: string;
  tag: string;
  started: number;
  attempt: number;
  /** False while it may yet turn out to be merely not due. */
  isRun: boolean;
  claims: Claim[];
}

const flightFolder = () => join(ctlHome(), "jobs", "running");

/** Each change is a new line, so a write that is cut short spoils nothing. */
function readFlight(path: string): Flight | undefined {
  const lines = ifExists(() => readFileSync(path, "utf8"))?.split("\n");
  const line = lines?.slice(0, -1).findLast((each) => /^\{"version":1,[^\0]*\}$/.test(each)); // oxlint-disable-line no-control-regex
  return line ? (JSON.parse(line) as Flight) : undefined;
}

/** All that are under way, and all that a runner left when it was killed or the machine went down. */
export function flights(): { path: string; flight: Flight; abandoned: boolean }[] {
  return entriesOf(flightFolder()).flatMap((name) => {
    const path = join(flightFolder(), name);
    const flight = readFlight(path);
    return flight ? { path, flight, abandoned: !isAlive(flight.runner) } : [];
  });
}

export const flightPath = ({ file }: Job) =>
  join(flightFolder(), shortHash(join(realPath(dirname(file)), basename(file))));

export const abandonedRun = ({ started, attempt }: Flight): Run => ({
  started: new Date(started).toISOString(),
  duration_ms: null,
  result: "interrupted",
  exit: null,
  reason: "was interrupted",
  attempt,
  error: null,
});

export class FlightFile implements Disposable {
  readonly #path: string;
  readonly #lock: Lock;
  /** What has yet to be dealt with. While there is any, the file stays for the next runner. */
  unsettled: Flight | undefined;

  private constructor(path: string, lock: Lock) {
    this.#path = path;
    this.#lock = lock;
    this.unsettled = readFlight(path);
  }

  /** Undefined if another runner has the job. */
  static take(path: string): FlightFile | undefined {
    if (!statOf(dirname(path))) makePrivateFolder(dirname(path));
    const lock = tryLock(path);
    return lock && new FlightFile(path, lock);
  }

  write(flight: Flight, { durable = false } = {}): void {
    this.unsettled = flight;
    if (this.#lock.isIntact())
      appendFileSync(this.#path, `\n${JSON.stringify(flight)}\n`, { flush: durable });
  }

  [Symbol.dispose](): void {
    if (!this.unsettled && this.#lock.isIntact()) unlinkSync(this.#path);
    this.#lock.release();
  }
}
