import type { App } from "../config/config.ts";
import { ask } from "../loop/channel.ts";
import { readStatus } from "../loop/status.ts";
import { isAlive } from "../os/processes.ts";
import { pollUntil } from "../os/wait.ts";
import { untilAnswered } from "./start.ts";

const LOOP_EXIT_TIMEOUT_MS = 5_000;

/** Stops an app, and returns when its whole tree is gone. The result follows the app's name. */
export function stop(app: App, { now = false } = {}): Promise<string> {
  const throughLoop = async ({ stateDir }: App) => {
    const loop = readStatus(stateDir)?.loop;
    if ((await ask(stateDir, { type: "stop", now })) === undefined) return undefined;
    await pollUntil(() => !isAlive(loop), { timeoutMs: LOOP_EXIT_TIMEOUT_MS, everyMs: 1 });
    return "stopped";
  };
  return untilAnswered(app, throughLoop, async (stopped) => (await import("./tidy.ts")).tidyUp(stopped));
}
