import { resolve } from "node:path";
import type { App, Config } from "../../config/config.ts";
import { EXIT_FAILED } from "../../errors.ts";
import { discover, jobAt, rootsOf } from "../../jobs/discover.ts";
import { searchProblems } from "../../jobs/jobs.ts";
import { noteLine } from "../../log/writer.ts";
import { prepareLog } from "../../loop/output.ts";
import type { Verb } from "../command.ts";
import { parseOptions } from "../options.ts";
import { print, printError } from "../print.ts";
import { chosenJob } from "./choose.ts";
import { FLAGS_HELP, readFlags } from "./flags.ts";
import { runOne, runPass, type Setting } from "./pass.ts";

function settingOf(app: App, config: Config<"jobs">, quiet = false): Setting {
  // `printlog` adds to it, and would make it readable by all.
  prepareLog(config);
  return { app, config, narrate: quiet ? undefined : (text) => printError(noteLine(text).trimEnd()) };
}

export const run: Verb<"jobs"> = async (app, config, args) => {
  const where = `ctl ${app.name} run`;
  const flags = readFlags(where, args);
  const { mode, dirs, quiet } = flags;
  if (mode === "help") {
    print(
      `${where} [FLAGS] [DIR...] runs the jobs that are due, in \`dirs\` or in each DIR.\n\n${FLAGS_HELP}`,
    );
    return 0;
  }
  if (mode === "test")
    return runOne(
      settingOf(app, config, true),
      jobAt(resolve(flags.file)),
      { attached: true },
      ({ status }) => status,
    );
  const roots = (
    dirs.length > 0 ? dirs.map((dir) => ({ path: resolve(dir), recursive: true })) : rootsOf(config)
  ).map(({ path, recursive }) => ({ path, recursive: recursive && flags.recursive }));
  const found = discover(roots);
  const problems = searchProblems(found);
  problems.forEach(printError);
  let exit = 0;
  if (mode === "dirs" || mode === "jobs")
    for (const { path } of mode === "dirs" ? roots : found.jobs) print(path);
  else exit = await runPass(settingOf(app, config, quiet), found.jobs, flags);
  return exit || (problems.length > 0 ? EXIT_FAILED : 0);
};

export const force: Verb<"jobs"> = (app, config, args) => {
  const where = `ctl ${app.name} force`;
  const job = chosenJob(where, config, parseOptions(where, args, {}).positionals);
  return runOne(settingOf(app, config), job, { force: true }, (result) => {
    if (!result.run)
      printError(`${job.name}: it ended before it reached a gate, so nothing ran. Check its guards.`);
    return result.run?.result === "ok" ? 0 : EXIT_FAILED;
  });
};
