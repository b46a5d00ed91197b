import { resolve } from "node:path";
import { jobOfApp } from "../../batch/batch.ts";
import { OPTIONS_HELP, readOptions } from "../../batch/options.ts";
import { EXIT_FAILED, UsageProblem } from "../../errors.ts";
import { tellOfRun } from "../../loop/channel.ts";
import type { Verb } from "../command.ts";
import { printError } from "../print.ts";
import { answersAtOnce, answersWithoutRunning, runInForeground } from "./foreground.ts";

export const run: Verb<"batch"> = async (app, config, args) => {
  const where = `ctl ${app.name} run`;
  const options = readOptions(where, args);
  if (answersAtOnce(options, `${where} [OPTIONS] runs the tasks in the foreground.\n\n${OPTIONS_HELP}`))
    return 0;
  if (options.setup) throw new UsageProblem(where, "--setup makes a new project", "Run `pyrunner --setup`");
  if (options.rest)
    throw new UsageProblem(where, `\`${options.rest}\` is one word too many`, "Select tasks with -x ID");
  // The job's folder is the cfg's, but these were typed here.
  for (const file of ["profile", "tasks"] as const) if (options[file]) options[file] = resolve(options[file]);
  const job = jobOfApp(app, config, where, options);
  if (answersWithoutRunning(job)) return 0;
  const { outcome } = await runInForeground(app, config, job);
  await tellOfRun(app.stateDir);
  if (outcome === "success") return 0;
  if (!job.settings.silent) printError(`Resume it with \`${where} -r\`.`);
  return EXIT_FAILED;
};
