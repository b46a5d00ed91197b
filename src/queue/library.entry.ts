// `import { openQueue } from "ctl"`. It adds to a queue and looks at it, and never starts a loop.
import { join, resolve } from "node:path";
import type { App } from "../config/config.ts";
import { isServer, MAX_DAYS } from "../config/kinds/queue.ts";
import { configFromSettings, loadConfig } from "../config/load.ts";
import { findApp } from "../control/find.ts";
import { Problem, UsageProblem } from "../errors.ts";
import { cleanUp } from "./clean.ts";
import { pushJobs, queueConfig } from "./client.ts";
import { checkTypedJob } from "./job.ts";
import { openStore } from "./store/open.ts";
import { readStats } from "./store/read.ts";
import type { PushOptions, Stats, TypedJob } from "./types.ts";

export type { Handler, JobInfo, JobStatus, PushOptions, Stats, TypedJob } from "./types.ts";

export interface QueueLocation {
  /** A SQLite file, or a `postgres://` URL. */
  database: string;
  /** Needed only under `JOBS_ENABLED=0`. The default is `handlers` in the current folder. */
  handlers?: string | undefined;
}

export interface Queue {
  /**
   * Resolves to the job's id once it would survive a power cut, or to the id of the pending job with its key.
   * Under `JOBS_ENABLED=0` it runs the handler, rejects if that fails, and resolves to 0.
   */
  push(type: string, payload?: unknown, options?: PushOptions): Promise<number>;
  /** Stores all or none. The ids are in the same order. */
  pushMany(jobs: Iterable<TypedJob>): Promise<number[]>;
  stats(): Promise<Stats>;
  /** Deletes the jobs that finished over `days` ago, by default `JOBS_CLEANUP_DAYS`. Resolves to their number. */
  cleanup(days?: number): Promise<number>;
  /** Waits for the calls under way. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

function locate(target: string | QueueLocation) {
  if (typeof target === "string" && !isServer(target) && !/\.(db|sqlite3?)$/i.test(target)) {
    const app = findApp(target);
    return { app, config: queueConfig(app, loadConfig(app)) };
  }
  const { database, handlers = "handlers" } =
    typeof target === "string" ? { database: target } : { ...target };
  if (typeof database !== "string" || !database)
    throw new UsageProblem(
      "openQueue",
      "no database is named",
      "Pass an app, a cfg, a .db file or a postgres:// URL",
    );
  const folder = resolve();
  const app: App = { name: "queue", cfg: "openQueue", stateDir: join(folder, ".ctl") };
  return {
    app,
    config: queueConfig(app, configFromSettings(app, { kind: "queue", database, handlers }, folder)),
  };
}

/** Opens the queue of an app, found as `ctl` finds it, or of a `.db` file, a `postgres://` URL or a location. */
export async function openQueue(target: string | QueueLocation): Promise<Queue> {
  const { app, config } = locate(target);
  const store = await openStore(config.database);
  const underWay = new Set<Promise<unknown>>();
  let closed: Promise<void> | undefined;

  async function whileOpen<T>(action: () => Promise<T>): Promise<T> {
    if (closed) throw new Problem(store.name, "this queue has been closed", "Open it again");
    if (!store.isCurrent())
      throw new Problem(
        store.name,
        "this file was deleted or replaced while it was open",
        "Open the queue again",
      );
    const call = action();
    underWay.add(call);
    return call.finally(() => underWay.delete(call));
  }
  const pushMany = (jobs: Iterable<TypedJob>) =>
    whileOpen(async () => {
      const checked = Array.from(jobs, (job) => checkTypedJob("push", job));
      return (await pushJobs({ app, config, store }, checked)).map(({ id }) => id);
    });
  const close = () => (closed ??= Promise.allSettled(underWay).then(() => store.close()));
  return {
    push: async (type, payload, options) => (await pushMany([{ ...options, type, payload }]))[0]!,
    pushMany,
    stats: () => whileOpen(() => readStats(store)),
    cleanup: (days = config.jobs.cleanupDays) =>
      whileOpen(() => {
        if (typeof days === "number" && days >= 0 && days <= MAX_DAYS) return cleanUp(store, days);
        throw new UsageProblem(
          "cleanup",
          `\`${days}\` is not a number of days`,
          `Pass one from 0 to ${MAX_DAYS}`,
        );
      }),
    close,
    [Symbol.asyncDispose]: close,
  };
}
