// A batch's tasks and their current or last states. It only reads, and does not source the profile.
import type { App, Config } from "../config/config.ts";
import { asProblem } from "../errors.ts";
import { statOf } from "../os/files.ts";
import { isAlive } from "../os/processes.ts";
import { readCtllog } from "./ctllog.ts";
import { Graph } from "./graph.ts";
import { type Outcome, projectFolder, readRecord, type Result, type RunRecord } from "./record.ts";
import { processFileAt, readTasks } from "./tasks/read.ts";
import type { TaskState } from "./tasks/task.ts";

export interface TaskOverview {
  id: number;
  name: string;
  parents: number[];
  /** 0 with no parents, and otherwise one more than its deepest parent. */
  level: number;
  /** `defaulted`: an ancestor failed. `interrupted`: the runner was killed. Null: it was in no run yet. */
  state: TaskState | "interrupted" | null;
  seconds: number | null;
  /** Such as `exited with status 3`. Known once the run has ended. */
  failure: string | null;
  /** Moved into the run's `zip`, if it has one. */
  logfile: string | null;
}

export interface Overview {
  /** The run under way, or else the last. Times are ISO. */
  run: {
    state: "running" | "interrupted" | Outcome;
    started: string;
    ended: string | null;
    zip: string | null;
  } | null;
  /** Each after all its parents. */
  tasks: TaskOverview[];
  /** What is wrong with the process file, if it cannot be read. */
  error: string | null;
}

/** The same files may have been run through the cfg, or through `pyrunner`. */
function latestRecord(app: App, { profile, tasks }: Config<"batch">): RunRecord | undefined {
  const [own, other] = [readRecord(app.stateDir), profile && readRecord(projectFolder(profile, tasks))];
  return other && (!own || other.started > own.started) ? other : own;
}

/** A fresh run removes the last one's state before it writes its own. */
const unfinishedTasks = ({ ctllog }: RunRecord) => (statOf(ctllog) ? readCtllog(ctllog) : undefined);

function describe(graph: Graph, results: readonly Result[], interrupted: boolean): TaskOverview[] {
  const byId = new Map(results.map((result) => [result.id, result]));
  const levels = new Map<number, number>();
  return graph.tasks.map(({ id, name, parents }) => {
    const level = parents.reduce((deepest, parent) => Math.max(deepest, levels.get(parent)! + 1), 0);
    levels.set(id, level);
    // An id that now belongs to another task has no result yet.
    const result = byId.get(id)?.name === name || name.includes("$ENV{") ? byId.get(id) : undefined;
    return {
      id,
      name,
      parents,
      level,
      state: interrupted && result?.state === "running" ? "interrupted" : (result?.state ?? null),
      seconds:
        result && ["completed", "failed", "aborted"].includes(result.state) ? result.elapsedMs / 1000 : null,
      failure: result?.failure ?? null,
      logfile: result?.logfile ?? null,
    };
  });
}

/** Throws if the process file is wrong, as far as can be told without the profile. */
export const listedGraph = ({ tasks, cwd }: Config<"batch">) =>
  new Graph(readTasks(processFileAt(tasks), { cwd, env: undefined }));

export function overviewOf(app: App, config: Config<"batch">): Overview {
  const record = latestRecord(app, config);
  const run: Overview["run"] = record
    ? {
        state: record.end?.outcome ?? (isAlive(record.runner) ? "running" : "interrupted"),
        started: record.started,
        ended: record.end?.at ?? null,
        zip: record.end?.zip ?? null,
      }
    : null;
  try {
    const unfinished = record && !record.end ? unfinishedTasks(record) : undefined;
    const graph = unfinished ? new Graph(unfinished) : listedGraph(config);
    const results = unfinished ?? record?.end?.results ?? [];
    return { run, tasks: describe(graph, results, run?.state === "interrupted"), error: null };
  } catch (error) {
    return { run, tasks: [], error: asProblem(error, app.name).message };
  }
}
