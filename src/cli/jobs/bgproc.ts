import { accessSync, constants } from "node:fs";
import type { Config } from "../../config/config.ts";
import { configFromSettings } from "../../config/load.ts";
import { userApp } from "../../control/find.ts";
import { EXIT_FAILED, ignoring } from "../../errors.ts";
import { discover, jobAt, type Root } from "../../jobs/discover.ts";
import { bgprocVariables } from "../../jobs/environment.ts";
import { statOf } from "../../os/files.ts";
import { currentFolder } from "../../os/folders.ts";
import { print, printError } from "../print.ts";
import { BgprocLog } from "./bgproc-log.ts";
import { BadFlag, type Flags, FLAGS_HELP, readFlags } from "./flags.ts";
import { runOne, runPass } from "./pass.ts";

const HELP = `Usage: bgproc [-h] [-nodpqjJ] [-F <n>] [-t <f>] [DIR...]

Runs each .job file in the DIRs with bash, over and over.

${FLAGS_HELP}

It reads BGPROC_SLEEPTIME, BGPROC_TIMEOUT, BGPROC_LOCKFILE, BGPROC_LOGFILE, BGPROC_LASTRUNFILE,
BGPROC_DATE_FMT and BGPROC_TITLE. \`ctl jobs -s\` runs the same files in the background.`;

function rootsFor({ dirs, recursive }: Flags, more: readonly Root[], log: BgprocLog): Root[] {
  if (dirs.length + more.length === 0) {
    log.warn(
      recursive
        ? "No directories given, searching the current directory recursively..."
        : "Warning: -n specified, but no directories given, searching the current directory only...",
    );
    return [{ path: ".", recursive }];
  }
  for (const dir of dirs) {
    const stats = ignoring(["EACCES", "ELOOP"], () => statOf(dir));
    if (!stats) log.warn(`Warning: ${dir} does not exist...`);
    if (!stats?.isDirectory()) log.warn(`Warning: ${dir} is not a directory...`);
  }
  return [
    ...dirs.map((path) => ({ path, recursive })),
    ...more.map((root) => ({ ...root, recursive: recursive && root.recursive })),
  ];
}

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return !statOf(path)!.isDirectory();
  } catch {
    return false;
  }
}

async function perform(flags: Flags, more: readonly Root[]): Promise<number> {
  const vars = bgprocVariables(process.env);
  const log = new BgprocLog(vars, flags.quiet);
  const prepare = () => {
    const app = userApp("jobs");
    const settings = {
      kind: "jobs",
      cwd: currentFolder(),
      parallel: `${flags.parallel ?? 1}`,
      timeout: process.env.BGPROC_TIMEOUT ?? "",
    };
    log.append();
    // The timeout is the one setting that can be wrong, so its variable is where an error points.
    const config = configFromSettings({ ...app, cfg: "BGPROC_TIMEOUT" }, settings, "/") as Config<"jobs">;
    return { app, config, log, vars };
  };
  if (flags.mode === "test") {
    if (isReadable(flags.file))
      return runOne(prepare(), jobAt(flags.file), { attached: true }, ({ status }) => status);
    print(`Cannot read file: ${flags.file}`);
    return EXIT_FAILED;
  }

  const roots = rootsFor(flags, more, log);
  let problems: string[] = [];
  const findJobs = () => {
    const found = discover(roots);
    for (const problem of found.problems) if (!problems.includes(problem)) log.warn(`Warning: ${problem}`);
    ({ problems } = found);
    return found.jobs;
  };
  if (!flags.mode) return (await import("./bgproc-loop.ts")).bgprocLoop(prepare(), findJobs);
  const jobs = flags.mode === "dirs" ? [] : findJobs();
  const [dirs, paths] = [roots, jobs].map((list) => list.map(({ path }) => path)) as [string[], string[]];
  if (flags.mode === "dirs" || flags.mode === "jobs") {
    for (const path of flags.mode === "dirs" ? dirs : paths) print(path);
    return 0;
  }
  if (flags.mode !== "report") log.say(["Searching for jobs in:", ...dirs, "Job List:", ...paths]);
  return runPass(prepare(), jobs, flags);
}

/** `more` are the folders that `bgproc_on_machine` has found. */
export function bgproc(args: string[], more: readonly Root[] = []): number | Promise<number> {
  let flags: Flags;
  try {
    flags = readFlags("bgproc", args);
  } catch (error) {
    if (!(error instanceof BadFlag)) throw error;
    printError(error.message);
    print(error.classic);
    return EXIT_FAILED;
  }
  if (flags.mode !== "help") return perform(flags, more);
  print(HELP);
  return 0;
}
