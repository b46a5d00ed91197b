import { EXIT_FAILED } from "../../errors.ts";
import { LogReader } from "../../log/reader.ts";
import { statOf } from "../../os/files.ts";
import { pollUntil } from "../../os/wait.ts";
import type { Client } from "../../queue/client.ts";
import { logPath } from "../../queue/files.ts";
import { failedSince, getJob, hasFinished, hasJobs, type Job, timeOf } from "../../queue/store/read.ts";
import { LINES_OPTION, parseOptions, readLines } from "../options.ts";
import { printError, write } from "../print.ts";
import { oneLine } from "../style.ts";
import { printLog } from "../tail.ts";
import { readIds, readOneId, seeToWorker, withStore } from "./open.ts";

const POLL = { everyMs: 50 };

function judge({ app }: Client, jobs: readonly Pick<Job, "id" | "error_message">[]): number {
  for (const { id, error_message: message } of jobs)
    printError(
      `job ${id} failed: ${oneLine(message ?? "").replace(/\.$/, "")}. See \`ctl ${app.name} log ${id}\`.`,
    );
  return jobs.length > 0 ? EXIT_FAILED : 0;
}

export async function waitFor(client: Client, ids: readonly number[], meanwhile = () => {}): Promise<number> {
  const failed: Job[] = [];
  for (const id of ids) {
    const job = await pollUntil(async () => {
      const found = await getJob(client.store, id);
      meanwhile();
      return hasFinished(found) && found;
    }, POLL);
    if (job!.status === "failed") failed.push(job!);
  }
  return judge(client, failed);
}

export const wait = withStore("wait", async (client, args, where) => {
  const { store } = client;
  const ids = readIds(where, parseOptions(where, args, {}).positionals);
  const began = await timeOf(store);
  const isBusy = () => hasJobs(store, "pending", "processing");
  if (await isBusy()) await seeToWorker(client);
  if (ids.length > 0) return waitFor(client, ids);
  await pollUntil(async () => !(await isBusy()), POLL);
  return judge(client, await failedSince(store, began));
});

/** Says where the log is, if that is not here. */
function noteElsewhere({ store }: Client, { id, host }: Job): boolean {
  const isElsewhere =
    host && host !== process.getBuiltinModule("node:os").hostname() && !statOf(logPath(store, id));
  if (isElsewhere) printError(`job ${id} ran on ${host}, and its log is there.`);
  return Boolean(isElsewhere);
}

export const log = withStore("log", async (client, args, where) => {
  const { values, positionals } = parseOptions(where, args, LINES_OPTION);
  const job = await getJob(client.store, readOneId(where, positionals));
  const logfile = logPath(client.store, job.id);
  if (noteElsewhere(client, job)) return EXIT_FAILED;
  if (statOf(logfile) || !hasFinished(job))
    printLog(`job ${job.id}`, { logfile }, readLines(where, values.lines));
  else if (job.error_message)
    printError(`job ${job.id} printed nothing, and failed: ${oneLine(job.error_message)}`);
  return 0;
});

export const follow = withStore("follow", async (client, args, where) => {
  const { id } = await getJob(client.store, readOneId(where, parseOptions(where, args, {}).positionals));
  using reader = new LogReader({ logfile: logPath(client.store, id) }, Infinity);
  const exit = await waitFor(client, [id], () => {
    for (let chunk; (chunk = reader.read());) write(chunk);
  });
  noteElsewhere(client, await getJob(client.store, id));
  return exit;
});
