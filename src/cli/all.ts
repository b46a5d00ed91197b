import type { App } from "../config/config.ts";
import { localApps } from "../control/local-apps.ts";
import { inOrder, needsGraph } from "../control/needs.ts";
import { bounce, start } from "../control/start.ts";
import { asProblem, EXIT_FAILED } from "../errors.ts";
import { type Action, type Call, wrongCall } from "./arguments.ts";
import { kill } from "./kill.ts";
import { printError } from "./print.ts";
import { announce } from "./start.ts";

/** One app's trouble is reported, and leaves the others to go on. */
async function reported(attempt: () => number | Promise<number>): Promise<number> {
  try {
    return await attempt();
  } catch (error) {
    printError(asProblem(error).message);
    return asProblem(error).exitCode;
  }
}

function startAll(apps: readonly App[], action: "start" | "bounce", call: Call) {
  const own = new Set(apps.map(({ stateDir }) => stateDir));
  return inOrder<number>(
    needsGraph(apps),
    (node) => node.needs,
    async (app, needed) => {
      if (needed.some(Boolean)) {
        printError(
          `${app.name}: an app that it needs did not start, so it is left as it was. Put that one right first.`,
        );
        return EXIT_FAILED;
      }
      // An app that is only needed, and is not of this folder, is never bounced.
      return reported(() =>
        announce(app, action === "bounce" && own.has(app.stateDir) ? bounce(app, call) : start(app), call),
      );
    },
  );
}

function killAll(apps: readonly App[], call: Call) {
  const nodes = needsGraph(apps, { lenient: true });
  return inOrder<number>(
    nodes,
    (node) => nodes.filter(({ needs }) => needs.includes(node)),
    (app) => reported(() => kill(app, call)),
  );
}

export async function forAll(action: Action, call: Call): Promise<number> {
  const apps = localApps();
  if (apps.length === 0)
    throw wrongCall("there is no ctl cfg in this folder or in ./apps", "Go to the folder that holds them");
  switch (action) {
    case "start":
    case "bounce":
      return Math.max(...(await startAll(apps, action, call)));
    case "kill":
      return Math.max(...(await killAll(apps, call)));
    case "follow":
      return (await import("./follow.ts")).followAll(apps, call.lines);
    default:
      throw wrongCall(`--all does not go with --${action}`, "Use it with -s, -b, -k or -f");
  }
}
