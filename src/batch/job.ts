// A job as it was asked for: its settings, its files and its tasks. Nothing here runs a task.
import { resolve } from "node:path";
import { pythonFolder } from "../install.ts";
import type { Env } from "../os/spawn.ts";
import { readCtllog } from "./ctllog.ts";
import { Graph } from "./graph.ts";
import { JobFiles } from "./job-files.ts";
import type { Options } from "./options.ts";
import { Refusal } from "./refusal.ts";
import { select } from "./selection.ts";
import { readSettings, type Settings, sourceProfile } from "./settings.ts";
import { type Node, withNodes } from "./tasks/nodes.ts";
import { readTasks } from "./tasks/read.ts";

export interface Request {
  /** The command, for errors. */
  where: string;
  options: Options;
  cwd: string;
  /** With the profile's variables. */
  env: Env;
  /** For what the profile leaves out. `stateDir` also gets the run's record. */
  fallback: { name: string; stateDir: string };
  /** A driver's calls of `add_node`. */
  nodes?: Node[];
}

export interface Job extends Request {
  settings: Settings;
  files: JobFiles;
}

/** What `--env` and then the profile set. */
export function variablesOf(
  { env: given = {}, profile }: Options,
  env: Env,
  cwd: string,
): Record<string, string> {
  return { ...given, ...(profile && sourceProfile(resolve(cwd, profile), { ...env, ...given }, cwd)) };
}

export function jobOf(request: Request): Job {
  const { where, options, env, cwd, fallback } = request;
  const settings = readSettings(where, options, env, cwd);
  const files = new JobFiles(settings.temp_dir ?? fallback.stateDir, settings.app_name ?? fallback.name);
  return { ...request, settings, files };
}

export const isResumed = ({ options, files }: Job) => options.restart !== undefined && files.hasState;

/** The tasks, each marked to run or not. Throws a `Refusal` if anything is wrong with them. */
export function planOf(job: Job): Graph {
  const { where, options, cwd, files, nodes = [] } = job;
  const listed = () => {
    if (!options.tasks && nodes.length === 0)
      throw new Refusal(where, "there are no tasks", "Name a process file with -l", "structure");
    const format = options.serde?.toLowerCase() === "json" ? "json" : "list";
    return withNodes(
      options.tasks ? readTasks({ path: resolve(cwd, options.tasks), format }, job) : [],
      nodes,
      job,
    );
  };
  const graph = new Graph(isResumed(job) ? readCtllog(files.ctllog) : listed());
  select(where, graph, options);
  return graph;
}

export const taskEnvironment = ({ env }: Job): Env => ({
  ...env,
  PYTHONPATH: env.PYTHONPATH ? `${pythonFolder}:${env.PYTHONPATH}` : pythonFolder,
});
