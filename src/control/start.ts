// Starting and bouncing, from outside a loop.
import type { App, Config } from "../config/config.ts";
import { Problem } from "../errors.ts";
import { ask } from "../loop/channel.ts";
import type { Verdict } from "../loop/kind.ts";
import { readSaved } from "../loop/saved.ts";
import { isAlive, sendSignal } from "../os/processes.ts";
import { elapsed, pollUntil } from "../os/wait.ts";
import { appAt } from "./find.ts";
import { inspect } from "./status.ts";

/** How long a lock may be held by something that never answers. */
const SILENCE_TIMEOUT_MS = 60_000;

const unanswered = (app: App) =>
  new Problem(
    app.name,
    "its loop holds the lock but does not answer",
    `See \`ctl ${app.name} -t\`, and kill the loop's pid if it is stuck`,
  );

/** Starts a loop for an app that has none. Undefined if another got there first. */
export type Starter = (app: App) => Promise<Verdict | undefined>;

/** Makes a request of the app's loop. If there is none, or it ends first, `otherwise` is tried. */
export async function untilAnswered<T>(
  app: App,
  request: (app: App) => Promise<T | undefined>,
  otherwise: (app: App) => Promise<T | undefined>,
): Promise<T> {
  let current = app;
  let silentSince = elapsed();
  const answer = await pollUntil(async () => {
    const { status, live } = await inspect(current);
    // A loop that someone suspended would never answer.
    if (live && isAlive(status?.loop)) sendSignal(status.loop.pid, "SIGCONT");
    const began = elapsed();
    const value = await (live ? request(current) : otherwise(current));
    if (value !== undefined) return { value };
    silentSince += elapsed() - began;
    if (elapsed() - silentSince > SILENCE_TIMEOUT_MS) throw unanswered(app);
    current = appAt(app.cfg);
    return undefined;
  });
  return answer!.value;
}

/** Starts what an app needs, and waits until that is ready. */
export async function startNeeds(app: App, config: Config): Promise<void> {
  if (config.needs.length > 0) await (await import("./needs.ts")).startNeeded(app, config);
}

const viaLauncher: Starter = async (app) => (await import("./launch.ts")).launch(app);

/** Starts an app unless it is running. By default its loop is a new process. A wrong cfg throws. */
export const start = (app: App, starter = viaLauncher) =>
  untilAnswered(app, ({ stateDir }) => ask(stateDir, { type: "start" }), starter);

/** Restarts an app inside its loop, which reads the new cfg before it stops anything. Starts a stopped one. */
export function bounce(app: App, { now = false, starter = viaLauncher } = {}): Promise<Verdict> {
  const inPlace = async (running: App) => {
    const { loadConfig } = await import("../config/load.ts");
    await startNeeds(running, loadConfig(running, readSaved(running.stateDir)?.caller));
    return ask(running.stateDir, { type: "bounce", cfg: running.cfg, now });
  };
  return untilAnswered(app, inPlace, async (stopped) => {
    await (await import("./unmanaged.ts")).clearUnmanagedScript(stopped);
    return starter(stopped);
  });
}
