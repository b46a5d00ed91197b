// /api/apps/APP/overview: what the page shows of a queue, of periodic jobs or of a batch.
import { Hono } from "hono";
import * as batch from "../batch/overview.ts";
import type { App, Config } from "../config/config.ts";
import { isServer } from "../config/kinds/queue.ts";
import * as periodic from "../jobs/overview.ts";
import { statOf } from "../os/files.ts";
import { hasWorker } from "../queue/presence.ts";
import { isPaused, type Job, listJobs, readThroughput, type Throughput } from "../queue/store/read.ts";
import type { Stats } from "../queue/types.ts";
import type { Censor } from "./censor.ts";
import { censoredJob } from "./jobs-api.ts";
import type { OpenQueue } from "./queues.ts";
import { Refusal } from "./refusal.ts";
import type { Services } from "./services.ts";

const FAILED_JOBS_SHOWN = 20;
const CHART_MINUTES = 60;
const SUMMARY_LENGTH = 200;
const ERROR_LENGTH = 2_000;

export interface QueueOverview {
  stats: Stats;
  paused: boolean;
  has_worker: boolean;
  throughput: Throughput[];
  /** The newest. `summary` is the start of the payload, or of the command. */
  failed: (Pick<Job, "id" | "type" | "finished_at" | "error_message"> & { summary: string })[];
}

function summarise({ id, type, payload, command, finished_at, error_message }: Job) {
  const summary = command === null ? JSON.stringify(payload) : [command].flat().join(" ");
  return {
    id,
    type,
    summary: summary.slice(0, SUMMARY_LENGTH),
    finished_at,
    error_message: error_message?.slice(0, ERROR_LENGTH) ?? null,
  };
}

/** Null if its file is not there, as a look at the page must not make one. */
async function ofQueue(queue: OpenQueue, { database }: Config<"queue">, censor: Censor) {
  if (!isServer(database) && !statOf(database)) return null;
  const { store } = await queue.client();
  const failed = await listJobs(store, { status: "failed", limit: FAILED_JOBS_SHOWN });
  return {
    stats: await queue.stats.get(),
    paused: await isPaused(store),
    has_worker: await hasWorker(store),
    throughput: await readThroughput(store, CHART_MINUTES),
    failed: failed.map((job) => summarise(censoredJob(job, censor))),
  } satisfies QueueOverview;
}

const ofPeriodic = (app: App, config: Config<"jobs">, censor: Censor): periodic.JobOverview[] =>
  periodic.overview(app, config).map((job) => ({
    ...job,
    reason: censor(job.reason),
    error: censor(job.error),
    problem: censor(job.problem),
  }));

function ofBatch(app: App, config: Config<"batch">, censor: Censor): batch.Overview {
  const { run, tasks, error } = batch.overviewOf(app, config);
  return {
    run,
    tasks: tasks.map((task) => ({ ...task, failure: censor(task.failure) })),
    error: censor(error),
  };
}

export const overviewApi = ({ catalog, queues }: Services) =>
  new Hono().get("/:app/overview", async (c) => {
    const app = await catalog.find(c.req.param("app"));
    const [config, censor] = [await catalog.configOf(app), await catalog.censorFor(app)];
    switch (config.kind) {
      case "queue":
        return c.json(await ofQueue(queues.of(app), config, censor));
      case "jobs":
        return c.json(ofPeriodic(app, config, censor));
      case "batch":
        return c.json(ofBatch(app, config, censor));
      default:
        throw new Refusal(404, app.name, `a ${config.kind} has no overview`, "Ask for its status or its log");
    }
  });
