import { readValue } from "../../config/values.ts";
import { UsageProblem } from "../../errors.ts";
import { autostart, type Client } from "../../queue/client.ts";
import { readId } from "../../queue/job.ts";
import { hasWorker } from "../../queue/presence.ts";
import { openStore } from "../../queue/store/open.ts";
import { isPaused } from "../../queue/store/read.ts";
import type { Verb } from "../command.ts";
import { isTerminal, printError } from "../print.ts";

/** A verb that is handed the open store. `where` is the command as typed, for errors. */
export const withStore =
  (name: string, verb: (client: Client, args: string[], where: string) => Promise<number>): Verb<"queue"> =>
  async (app, config, args) => {
    await using store = await openStore(config.database);
    return await verb({ app, config, store }, args, `ctl ${app.name} ${name}`);
  };

export const readIds = (where: string, words: readonly string[]) =>
  words.map((word) => readValue(where, word, () => readId(word)));

export function readOneId(where: string, words: readonly string[]): number {
  if (words.length !== 1)
    throw new UsageProblem(where, "this takes one job's id", "Name one that `list` shows");
  return readIds(where, words)[0]!;
}

/** Starts a worker if the cfg says to. On a terminal, says so if nothing is going to run. */
export async function seeToWorker(client: Client): Promise<void> {
  await autostart(client);
  const { app, config, store } = client;
  if (!isTerminal(2)) return;
  if (await isPaused(store))
    printError(`${app.name} is paused. Let it go on with \`ctl ${app.name} resume\`.`);
  else if (!config.autostart && !(await hasWorker(store)))
    printError(`${app.name} has no worker. Start one with \`ctl ${app.name} -s\`.`);
}
