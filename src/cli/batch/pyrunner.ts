import { variablesOf } from "../../batch/job.ts";
import { OPTIONS_HELP, readOptions } from "../../batch/options.ts";
import { PYRUNNER_STATUS, Refusal } from "../../batch/refusal.ts";
import { asProblem, Problem } from "../../errors.ts";
import { currentFolder } from "../../os/folders.ts";
import type { LinkedCommand } from "../command.ts";
import { answersAtOnce, answersWithoutRunning, causeOf, jobOfProject, runProject } from "./foreground.ts";

const WHERE = "pyrunner";
const USAGE = `Usage: pyrunner -c PROFILE -l FILE [OPTIONS]
       pyrunner --setup [--name NAME] [--path FOLDER] [--mode SHELL|PYTHON]

${OPTIONS_HELP}

It exits with the number of tasks that failed, or with 255 if it was aborted.`;

async function perform(args: string[]): Promise<number> {
  const options = readOptions(WHERE, args);
  if (answersAtOnce(options, USAGE)) return 0;
  if (options.setup)
    return (await import("./setup.ts")).setup(
      args.slice(args.findIndex((arg) => arg.startsWith("--set")) + 1),
    );
  if (!options.profile) throw new Refusal(WHERE, "there is no profile", "Name one with -c", "structure");
  const cwd = currentFolder();
  const env = { ...process.env, ...variablesOf(options, process.env, cwd) };
  const job = jobOfProject({ where: WHERE, options, cwd, env });
  return answersWithoutRunning(job) ? 0 : runProject(job);
}

export const pyrunner: LinkedCommand = (args) =>
  perform(args).catch((error) => {
    throw Problem.relayed(asProblem(error, WHERE).message, PYRUNNER_STATUS[causeOf(error)]);
  });
