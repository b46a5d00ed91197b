import { type Overview, overviewOf, type TaskOverview } from "../../batch/overview.ts";
import { formatDuration } from "../../config/duration.ts";
import { EXIT_USAGE, Problem } from "../../errors.ts";
import type { Verb } from "../command.ts";
import { parseOnlyOptions } from "../options.ts";
import { print, printJson } from "../print.ts";
import { age } from "../status.ts";
import { formatTable, type Tone } from "../style.ts";

const TONES: Record<NonNullable<TaskOverview["state"]>, Tone> = {
  pending: "dim",
  running: "yellow",
  completed: "green",
  failed: "red",
  defaulted: "yellow",
  skipped: "dim",
  aborted: "red",
  interrupted: "red",
};

function describe(run: Overview["run"]): string {
  if (!run) return "It has not run yet.";
  if (run.state === "running") return `Running for ${age(run.started)}.`;
  return `Last run: ${run.state}, ${age(run.ended ?? run.started)} ago.${run.zip ? ` Logs: ${run.zip}` : ""}`;
}

export const graph: Verb<"batch"> = (app, config, args) => {
  const values = parseOnlyOptions(`ctl ${app.name} graph`, args, { json: { type: "boolean" } });
  const overview = overviewOf(app, config);
  if (overview.error) throw Problem.relayed(overview.error, EXIT_USAGE);
  if (values.json) printJson(overview);
  else {
    const rows = overview.tasks.map(({ id, name, parents, level, state, seconds, failure }) => [
      `${id}`,
      name,
      `${level}`,
      // One wide cell would pad every row.
      parents.length > 8
        ? `${parents.slice(0, 6).join()} and ${parents.length - 6} more`
        : parents.join() || "-",
      seconds === null ? "-" : formatDuration(seconds * 1000),
      state ? { text: failure ? `${state}: ${failure}` : state, tone: TONES[state] } : "-",
    ]);
    print(
      `${formatTable(["ID", "TASK", "LEVEL", "PARENTS", "TIME", "STATE"], rows)}\n\n${describe(overview.run)}`,
    );
  }
  return 0;
};
