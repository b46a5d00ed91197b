import { resolve } from "node:path";
import { EXIT_FAILED, Problem } from "../../errors.ts";
import { machineRoots } from "../../jobs/discover.ts";
import { FOLDER_PATTERN } from "../../jobs/machine.ts";
import { statOf } from "../../os/files.ts";
import { currentFolder } from "../../os/folders.ts";
import type { LinkedCommand } from "../command.ts";
import { print, printError } from "../print.ts";
import { bgproc } from "./bgproc.ts";

export const bgprocOnMachine: LinkedCommand = (args) => {
  const { BGPROC_PATH: bases, ON_MACHINE_PATTERN: pattern } = process.env;
  if (!bases)
    throw new Problem(
      "bgproc_on_machine",
      "BGPROC_PATH is not set",
      "Set it to your folders of jobs, parted by `:`",
    );
  const roots = bases
    .split(":")
    .filter(Boolean)
    .flatMap((base) => {
      if (statOf(base)?.isDirectory())
        return machineRoots(resolve(currentFolder(), base), pattern || FOLDER_PATTERN, process.env);
      print(`Base dir "${base}" does not exist`);
      return [];
    });
  if (roots.length > 0) return bgproc(args, roots);
  printError("Computed directories are empty, exiting...");
  return EXIT_FAILED;
};
