import type { App } from "../config/config.ts";
import { locateLog } from "../control/status.ts";
import { follow } from "../log/follow.ts";
import type { AppCommand } from "./command.ts";
import { printError, write } from "./print.ts";

const LONGEST_HELD_LINE = 64 * 1024;

async function* logOf(app: App, lines: number) {
  const onGap = () =>
    printError(
      `${app.name}: rotation deleted part of the log before it could be read. Raise log_keep or log_max_size.`,
    );
  yield* follow(await locateLog(app), { lines, onGap });
}

export const followApp: AppCommand = async (app, { lines }) => {
  for await (const chunk of logOf(app, lines)) write(chunk);
  return 0;
};

/** Several logs at once, each line led by its app's name. */
export async function followAll(apps: readonly App[], lines: number): Promise<number> {
  const width = Math.max(...apps.map(({ name }) => name.length));
  await Promise.all(
    apps.map(async (app) => {
      const label = Buffer.from(`${app.name.padEnd(width)} | `).toString("latin1");
      let partial = "";
      for await (const chunk of logOf(app, lines)) {
        const complete = (partial + chunk.toString("latin1")).split("\n");
        partial = complete.at(-1)!.length > LONGEST_HELD_LINE ? "" : complete.pop()!;
        write(Buffer.from(complete.map((line) => `${label}${line}\n`).join(""), "latin1"));
        await new Promise(setImmediate);
      }
    }),
  );
  return 0;
}
