// /api/jobs, and the same under /api/apps/APP for any queue. Only typed jobs can be added.
import { type Context, Hono } from "hono";
import { integer, oneOf } from "../config/values.ts";
import { asProblem, Problem, UsageProblem } from "../errors.ts";
import { autostart, type Client, pushJobs, refuseUnknownTypes } from "../queue/client.ts";
import {
  checkPlacement,
  checkType,
  checkTypedJob,
  type NewTypedJob,
  readId,
  STATUSES,
} from "../queue/job.ts";
import { cancelJob, retryJob } from "../queue/store/manage.ts";
import { getJob, type Job, listJobs } from "../queue/store/read.ts";
import type { PushOptions } from "../queue/types.ts";
import type { Censor } from "./censor.ts";
import { bodyOf, jsonBodyOf, readFields, scalar } from "./fields.ts";
import type { OpenQueue } from "./queues.ts";
import { Refusal } from "./refusal.ts";
import type { Services } from "./services.ts";

/** A page holds each job's payload whole. */
const MAX_LISTED_JOBS = 100;

const positive = scalar(integer(1, 2 ** 31 - 1));
const CLEANUP_FIELDS = { feed_id: positive, retention_days: positive, retention_count: positive };

const typeName = (value: unknown) => checkType("type", value);

/** Checked one at a time, so that an error can name its field. */
const placement = (name: keyof PushOptions) => (value: unknown) => {
  checkPlacement(name, { [name]: value });
  return value as never;
};

const PUSH_FIELDS = {
  type: typeName,
  payload: (value: unknown) => value,
  priority: placement("priority"),
  after: placement("after"),
  delay: placement("delay"),
  timeout: placement("timeout"),
  attempts: placement("attempts"),
  key: placement("key"),
};

const LIST_FIELDS = {
  status: scalar(oneOf(...STATUSES)),
  type: typeName,
  limit: scalar(integer(1, MAX_LISTED_JOBS)),
  before: scalar(readId),
};

/** A payload with a secret in it comes back as text if hiding that has broken its JSON. */
function censoredPayload(payload: unknown, censor: Censor): unknown {
  const text = JSON.stringify(payload);
  const hidden = censor(text);
  try {
    return hidden === text ? payload : JSON.parse(hidden);
  } catch {
    return hidden;
  }
}

export const censoredJob = (job: Job, censor: Censor): Job => ({
  ...job,
  payload: censoredPayload(job.payload, censor),
  command: Array.isArray(job.command) ? job.command.map(censor) : censor(job.command),
  key: censor(job.key),
  error_message: censor(job.error_message),
});

/** A wrong call, which would exit 2 on the command line, gets this status. */
async function refusing<T>(status: 400 | 404, field: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw error instanceof UsageProblem ? Refusal.from(error, status, field) : error;
  }
}

export function jobsApi({ catalog }: Services, queueOf: (c: Context) => Promise<OpenQueue>) {
  /** Makes a change, and answers with what it gives. A `Problem` may quote the app, so it is censored. */
  async function change(
    c: Context,
    action: (client: Client) => Promise<{ job_id: number; message: string }>,
  ) {
    const queue = await queueOf(c);
    const [client, censor] = [await queue.client(), await catalog.censorFor(queue.app)];
    try {
      const data = await action(client);
      // The change stands whether or not a worker starts, and a failure would invite making it twice.
      const warning = await autostart(client).catch((error) => censor(asProblem(error).message));
      return c.json({ success: true, data: { ...data, warning } });
    } catch (error) {
      if (error instanceof Problem) error.message = censor(error.message);
      throw error;
    } finally {
      queue.stats.forget();
    }
  }

  async function push(client: Client, job: NewTypedJob, noun: string) {
    const { id, duplicate } = (await refusing(400, "after", () => pushJobs(client, [job])))[0]!;
    const outcome = !client.config.jobs.enabled ? "ran at once" : duplicate ? "already queued" : "queued";
    return { job_id: id, message: `${noun} ${outcome}` };
  }

  function jobIn(c: Context, { store }: Client): Promise<Job> {
    const { id } = readFields({ id: c.req.param("id") }, { id: scalar(readId) });
    return refusing(404, "id", () => getJob(store, id!));
  }

  /** The job is there, so what is refused is its state. */
  const conflict = (error: unknown) =>
    Promise.reject(
      error instanceof Problem && error.message.startsWith("job ") ? Refusal.from(error, 409) : error,
    );

  return new Hono()
    .get("/stats", async (c) => c.json(await (await queueOf(c)).stats.get()))
    .get("/", async (c) => {
      const { limit = 20, ...wanted } = readFields(c.req.query(), LIST_FIELDS);
      const { app, store } = await (await queueOf(c)).client();
      const censor = await catalog.censorFor(app);
      return c.json((await listJobs(store, { ...wanted, limit })).map((job) => censoredJob(job, censor)));
    })
    .get("/:id{[0-9]+}", async (c) => {
      const client = await (await queueOf(c)).client();
      return c.json(censoredJob(await jobIn(c, client), await catalog.censorFor(client.app)));
    })
    .post("/", async (c) => {
      const body = await jsonBodyOf(c.req);
      const { type, ...options } = readFields(body, PUSH_FIELDS);
      if (!type) throw new Refusal(400, "type", "this is missing", "Name the handler that is to run");
      const job = await refusing(400, "payload", () =>
        checkTypedJob("payload", { ...options, type, payload: body.payload }),
      );
      return change(c, async (client) => {
        await refusing(400, "type", () => refuseUnknownTypes(client.config, [job]));
        return push(client, job, "Job");
      });
    })
    .post("/cleanup", async (c) => {
      const payload = readFields(await bodyOf(c.req), CLEANUP_FIELDS);
      const job = checkTypedJob("cleanup", { type: "cleanup_items", payload });
      return change(c, (client) => push(client, job, "Cleanup job"));
    })
    .post("/:id{[0-9]+}/retry", (c) =>
      change(c, async (client) => {
        const { id } = await jobIn(c, client);
        await retryJob(client.store, id).catch(conflict);
        return { job_id: id, message: `Job ${id} queued again` };
      }),
    )
    .post("/:id{[0-9]+}/cancel", (c) =>
      change(c, async (client) => {
        const { id } = await jobIn(c, client);
        return { job_id: id, message: `Job ${id} ${await cancelJob(client.store, id).catch(conflict)}` };
      }),
    );
}
