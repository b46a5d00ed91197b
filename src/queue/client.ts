// A queue from the outside, for the command line, the library and HTTP alike.
// To read or cancel, pass `store` to the functions of store/read.ts and store/manage.ts.
import type { App, Config } from "../config/config.ts";
import { UsageProblem } from "../errors.ts";
import { statOf } from "../os/files.ts";
import type { NewJob, NewTypedJob } from "./job.ts";
import { summonWorker } from "./presence.ts";
import { type Added, addJobs } from "./store/add.ts";
import type { Store } from "./store/database.ts";

export interface Client {
  app: App;
  config: Config<"queue">;
  store: Store;
}

export function queueConfig(app: App, config: Config): Config<"queue"> {
  if (config.kind === "queue") return config;
  throw new UsageProblem(
    app.cfg,
    `this is \`kind = ${config.kind}\`, and no queue`,
    "Name an app with `kind = queue`",
  );
}

/** Throws for a type that has no handler. An app with no handlers folder may only feed other workers, which then decide. */
export async function refuseUnknownTypes(
  { handlers, autostart: isWorker }: Config<"queue">,
  jobs: readonly NewTypedJob[],
) {
  if (!isWorker && !statOf(handlers)) return;
  const { findHandler } = await import("./handlers.ts");
  for (const type of new Set(jobs.map((job) => job.type))) findHandler(handlers, type);
}

/** Stores jobs, giving typed ones the `JOBS_MAX_ATTEMPTS` of this side if it is set. Starts nothing. */
export function enqueue({ config, store }: Omit<Client, "app">, jobs: readonly NewJob[]): Promise<Added[]> {
  const { maxAttempts } = config.jobs;
  const limited = (job: NewJob) => ("type" in job ? { ...job, attempts: job.attempts ?? maxAttempts } : job);
  return addJobs(store, maxAttempts === undefined ? jobs : jobs.map(limited));
}

/** Under `autostart`, sees to it that a worker is there. Call it after anything that makes a job pending. */
export async function autostart({ app, config, store }: Client): Promise<void> {
  if (config.autostart) await summonWorker(app, store);
}

/**
 * Stores typed jobs, from `checkTypedJob`. Under `JOBS_ENABLED=0` it runs them instead,
 * throws at the first that fails, and gives each the id 0.
 */
export async function pushJobs(client: Client, jobs: readonly NewTypedJob[]): Promise<Added[]> {
  if (client.config.jobs.enabled) return enqueue(client, jobs);
  await (await import("./at-once-apart.ts")).runAtOnceApart(client.app, client.config, jobs);
  return jobs.map(() => ({ id: 0, duplicate: false }));
}
