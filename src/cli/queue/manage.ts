import { MAX_DAYS } from "../../config/kinds/queue.ts";
import { counted, integer } from "../../config/values.ts";
import { pollUntil } from "../../os/wait.ts";
import { cleanUp } from "../../queue/clean.ts";
import { autostart } from "../../queue/client.ts";
import { cancelJob, retryJob, setPaused } from "../../queue/store/manage.ts";
import { getJob } from "../../queue/store/read.ts";
import { LEASE_MS } from "../../queue/store/workers.ts";
import { Problem } from "../../errors.ts";
import { parseOnlyOptions, parseOptions, readOption } from "../options.ts";
import { print } from "../print.ts";
import { readOneId, seeToWorker, withStore } from "./open.ts";

export const retry = withStore("retry", async (client, args, where) => {
  const id = readOneId(where, parseOptions(where, args, {}).positionals);
  await retryJob(client.store, id);
  print(`job ${id} is pending again`);
  await seeToWorker(client);
  return 0;
});

export const cancel = withStore("cancel", async (client, args, where) => {
  const { app, config, store } = client;
  const id = readOneId(where, parseOptions(where, args, {}).positionals);
  if ((await cancelJob(store, id)) === "stopping") {
    await autostart(client);
    const hasStopped = async () => (await getJob(store, id)).status !== "processing";
    if (!(await pollUntil(hasStopped, { timeoutMs: config.stop_timeout + LEASE_MS })))
      throw new Problem(
        `job ${id}`,
        "its worker has not stopped it yet",
        `See that one runs: \`ctl ${app.name} -s\``,
      );
    if ((await getJob(store, id)).status === "completed")
      throw new Problem(
        `job ${id}`,
        "it completed before it could be stopped",
        "There is nothing left to cancel",
      );
  }
  print(`job ${id} is cancelled`);
  return 0;
});

const pausing = (name: string, paused: boolean) =>
  withStore(name, async (client, args, where) => {
    parseOnlyOptions(where, args, {});
    await setPaused(client.store, paused);
    print(`${client.app.name} ${paused ? "is paused: jobs that run go on, and no other starts" : "goes on"}`);
    if (!paused) await seeToWorker(client);
    return 0;
  });

export const pause = pausing("pause", true);
export const resume = pausing("resume", false);

export const clean = withStore("clean", async ({ config, store }, args, where) => {
  const { days: typed } = parseOnlyOptions(where, args, { days: { type: "string" } });
  const days = readOption(where, "--days ", typed, integer(0, MAX_DAYS)) ?? config.jobs.cleanupDays;
  const deleted = await cleanUp(store, days);
  const which = days > 0 ? ` over ${days} days ago. \`--days 0\` deletes all that have finished` : "";
  print(`Deleted ${counted(deleted, "job")} that finished${which}.`);
  return 0;
});
