import { readValue } from "../config/values.ts";
import { type Graph, reachable } from "./graph.ts";
import type { Options } from "./options.ts";
import { Refusal } from "./refusal.ts";
import { readId } from "./tasks/list.ts";
import { isSettled, type Task } from "./tasks/task.ts";

/** Leaves each task pending, if it is to run, or else completed or skipped. */
export function select(where: string, graph: Graph, options: Options): void {
  const taskOf = (flag: string, word: string): Task => {
    const task = graph.get(readValue(where, `${flag} ${word}`, () => readId(word)));
    if (task) return task;
    throw new Refusal(
      where,
      `${flag} names task ${word.trim()}, which does not exist`,
      "See the ids with --dryrun",
    );
  };
  const tasksOf = (flag: string, list: string | undefined) =>
    list?.split(",").map((word) => taskOf(flag, word));
  const named = (name: string) => {
    const found = graph.tasks.filter((task) => task.name === name.trim());
    if (found.length === 1) return found;
    throw new Refusal(where, `${found.length || "no"} tasks are named \`${name}\``, "Select by id, with -x");
  };
  const byName = options.onlyNamed === undefined ? undefined : named(options.onlyNamed);
  const listed = tasksOf("-x", options.only) ?? byName;
  const below =
    options.from === undefined ? undefined : reachable(taskOf("-D", options.from), graph.childrenOf);
  const above = options.to === undefined ? undefined : reachable(taskOf("-A", options.to), graph.parentsOf);
  const chosen = below && above ? below.intersection(above) : (below ?? above ?? (listed && new Set(listed)));
  if (chosen?.size === 0)
    throw new Refusal(
      where,
      `no path leads from task ${options.from} to task ${options.to}`,
      "Check -D and -A",
    );
  const left = new Set(tasksOf("-N", options.norun));
  for (const task of graph.tasks) {
    const runs = (chosen?.has(task) ?? !isSettled(task)) && !left.has(task) && task.attempts > 0;
    if (runs) Object.assign(task, { state: "pending", elapsedMs: 0 });
    else if (task.state !== "completed") task.state = "skipped";
  }
}
