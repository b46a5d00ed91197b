import { UsageProblem } from "../../errors.ts";
import { currentFolder } from "../../os/folders.ts";
import { saveEnvironment } from "../../queue/files.ts";
import { checkSize, type Command, type NewJob, type Placement } from "../../queue/job.ts";
import type { Store } from "../../queue/store/database.ts";

/** `NAME`, or `NAME=value`. */
function variableOf(where: string, word: string): [string, string] {
  const [name = "", value = process.env[name]] = word.split(/=(.*)/s);
  if (name && value !== undefined) return [name, value];
  throw new UsageProblem(
    where,
    `\`--env ${name}\` names no variable that is set`,
    "Export it, or write NAME=value",
  );
}

/** Commands, with the caller's folder and environment. A server, which others can read, gets only what is `named`. */
export function commandJobs(
  where: string,
  store: Store,
  runs: readonly Command["run"][],
  placement: Placement,
  named: readonly string[] = [],
): NewJob[] {
  const vars = Object.fromEntries(named.map((word) => variableOf(where, word)));
  const environment = store.shared ? undefined : saveEnvironment(store, { ...process.env, ...vars });
  const cwd = currentFolder();
  return runs.map((run) => {
    const command: Command = { version: 1, run, cwd, ...(store.shared && { vars }) };
    return { ...placement, command: checkSize(where, JSON.stringify(command), "command"), environment };
  });
}
