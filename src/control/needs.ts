import { dirname } from "node:path";
import type { App, Config } from "../config/config.ts";
import { loadConfig } from "../config/load.ts";
import { asProblem, Problem, UsageProblem } from "../errors.ts";
import { readSaved } from "../loop/saved.ts";
import { findApp } from "./find.ts";
import { start } from "./start.ts";

export interface Node {
  app: App;
  needs: Node[];
}

/** A running app's needs are those that it runs with, whatever its cfg says by now. */
function needsOf(app: App, lenient: boolean): string[] {
  try {
    return loadConfig(app).needs;
  } catch (error) {
    const saved = readSaved(app.stateDir);
    if (saved || lenient) return saved?.config.needs ?? [];
    throw error;
  }
}

/**
 * These apps, each with all that it needs. Refuses a cycle, a name that is no app's and a broken cfg,
 * unless `lenient`, which is for stopping: that must work whatever state the cfgs are in.
 */
export function needsGraph(
  apps: readonly App[],
  { lenient = false, known = new Map<App, string[]>() } = {},
): Node[] {
  const nodes = new Map<string, Node>();
  const visit = (app: App, path: App[]): Node => {
    const again = path.findIndex(({ stateDir }) => stateDir === app.stateDir);
    if (again >= 0) {
      const circle = [...path.slice(again), app].map(({ name }) => name).join(" -> ");
      throw new UsageProblem(
        app.cfg,
        `\`needs\` goes round in a cycle: ${circle}`,
        "Remove one of those needs",
      );
    }
    const follow = (name: string) => {
      try {
        return [visit(findNeeded(app, name), [...path, app])];
      } catch (error) {
        if (lenient) return [];
        throw error;
      }
    };
    return nodes.getOrInsertComputed(app.stateDir, () => ({
      app,
      needs: (known.get(app) ?? needsOf(app, lenient)).flatMap(follow),
    }));
  };
  return apps.map((app) => visit(app, []));
}

function findNeeded(app: App, name: string): App {
  try {
    return findApp(name, { from: dirname(app.cfg) });
  } catch (error) {
    throw Problem.relayed(`${app.cfg}: needs ${asProblem(error).message}`, asProblem(error).exitCode);
  }
}

/** Runs `action` on each node once those that it must follow are done, and otherwise side by side. */
export function inOrder<T>(
  nodes: readonly Node[],
  follows: (node: Node) => Node[],
  action: (app: App, earlier: T[]) => Promise<T>,
): Promise<T[]> {
  const results = new Map<Node, Promise<T>>();
  const run = (node: Node): Promise<T> =>
    results.getOrInsertComputed(node, async () =>
      action(node.app, await Promise.all(follows(node).map(run))),
    );
  return Promise.all(nodes.map(run));
}

export async function startNeeded(app: App, config: Config): Promise<void> {
  const [root] = needsGraph([app], { known: new Map([[app, config.needs]]) });
  await inOrder(
    root!.needs,
    (node) => node.needs,
    async (needed) => {
      const { ok, message } = await start(needed);
      if (!ok)
        throw new Problem(
          app.name,
          `it needs ${needed.name}, which ${message}`,
          `See \`ctl ${needed.name} -t\``,
        );
    },
  );
}
