import { loadConfig } from "../../config/load.ts";
import { positiveDuration } from "../../config/values.ts";
import { findApp, userApp } from "../../control/find.ts";
import { EXIT_USAGE, UsageProblem } from "../../errors.ts";
import { readStatus } from "../../loop/status.ts";
import { pollUntil } from "../../os/wait.ts";
import { enqueue, queueConfig } from "../../queue/client.ts";
import { checkPlacement } from "../../queue/job.ts";
import { hasWorker } from "../../queue/presence.ts";
import { openStore } from "../../queue/store/open.ts";
import { countAhead, getJob, hasFinished, isPaused } from "../../queue/store/read.ts";
import type { LinkedCommand } from "../command.ts";
import { readOption } from "../options.ts";
import { print } from "../print.ts";
import { commandJobs } from "./commands.ts";
import { say } from "./qme-log.ts";

const USAGE = `usage: qme <command> <args>

The first qme runs the queue in its own terminal. Later ones add their command to it, and return.
These may come before the command:

  --queue APP     use this queue, and not your own
  --priority N    higher goes first
  --idle D        end after this long with nothing to do, and not after 20s

\`ctl queue list\` shows each command's result.`;

function readArguments(args: readonly string[]) {
  const options: Record<string, string | undefined> = {};
  const command = [...args];
  for (let word; command[0]?.startsWith("-") && (word = command.shift()!) !== "--";) {
    const [, name, attached] = /^--(queue|priority|idle)(?:=(.*))?$/s.exec(word) ?? [];
    if (!name || (options[name] = attached ?? command.shift()) === undefined)
      throw new UsageProblem(
        "qme",
        `\`${word}\` ${name ? "needs a value" : "is not one of its flags"}`,
        "See `qme -h`",
      );
  }
  return { options, command };
}

export const qme: LinkedCommand = async (args) => {
  const wantsHelp = args[0] === "-h" || args[0] === "--help";
  const { options, command } = readArguments(wantsHelp ? [] : args);
  if (command.length === 0) {
    print(USAGE);
    return wantsHelp ? 0 : EXIT_USAGE;
  }
  const { queue, idle } = options;
  const placement = checkPlacement("qme", options, "--");
  const idleMs = readOption("qme", "--idle ", idle, positiveDuration);
  const app = queue === undefined ? userApp("queue") : findApp(queue);
  const config = queueConfig(app, loadConfig(app));
  await using store = await openStore(config.database);
  const { id } = (await enqueue({ config, store }, commandJobs("qme", store, [command], placement)))[0]!;

  const tellPlace = async () => {
    const ahead = await countAhead(store, id, placement.priority);
    if (ahead > 0) say(`${ahead} waiting ${ahead === 1 ? "command is" : "commands are"} ahead of job ${id}`);
    if (await isPaused(store)) say(`the queue is paused until \`ctl ${app.name} resume\``);
  };
  // A server that is shutting down takes no more work, and then this caller is the next.
  const role = await pollUntil(async () => {
    const isTaken = hasFinished(await getJob(store, id)) || (await hasWorker(store, { orSuspended: true }));
    return isTaken ? "client" : (await import("./qme-server.ts")).tryServing({ app, config, store }, idleMs);
  });
  if (role === "client") {
    say("connected. assuming client role");
    say(`enqueued '${command[0]}'`);
    if (readStatus(app.stateDir)?.guardian)
      say(`the queue runs detached: see \`ctl ${app.name} follow ${id}\``);
  } else {
    say("assuming server role");
    say(`enqueueing '${command[0]}'`);
  }
  await tellPlace();
  return role === "client" ? 0 : await role!.serve(id);
};
