import { formatDuration } from "../config/duration.ts";
import { formatSize } from "../config/values.ts";
import { type AppStatus, statusExitCode, statusOf } from "../control/status.ts";
import type { AppCommand } from "./command.ts";
import { print, printJson } from "./print.ts";
import { oneLine, paint, type Tone } from "./style.ts";

export function toneOf(status: AppStatus): Tone {
  if (statusExitCode(status) === 1) return "red";
  return status.state === "stopped"
    ? "dim"
    : ["starting", "stopping"].includes(status.state)
      ? "yellow"
      : "green";
}

export const age = (time: string) =>
  formatDuration(Math.round(Math.abs(Date.now() - Date.parse(time)) / 1000) * 1000);

function describe(status: AppStatus): string {
  const { last_exit: lastExit, since, next_run: nextRun, memory } = status;
  const facts = {
    failing: status.failing,
    "cfg error": status.cfg_error,
    pid:
      status.loop_pid &&
      (status.pid ? `${status.pid} (loop ${status.loop_pid})` : `${status.loop_pid} (the loop)`),
    usage: memory && `${status.cpu}% of a core, ${formatSize(memory)}`,
    restarts: status.restarts,
    "last exit": lastExit && `${lastExit.reason}, ${age(lastExit.at)} ago`,
    "next run": nextRun && `in ${age(nextRun)}`,
    cfg: status.cfg,
    log: status.logfile,
    lockfile: status.lockfile,
  };
  const kind = status.kind && status.kind !== "service" ? ` (${status.kind})` : "";
  const when = since && (status.loop_pid ? ` for ${age(since)}` : ` ${age(since)} ago`);
  return [
    `${status.app}${kind}: ${paint(toneOf(status), status.state)}${when ?? ""}`,
    ...Object.entries(facts).flatMap(([label, value]) =>
      value ? [`  ${paint("dim", label.padEnd(9))}  ${oneLine(`${value}`)}`] : [],
    ),
  ].join("\n");
}

export const status: AppCommand = async (app, { json }) => {
  const found = await statusOf(app);
  if (json) printJson(found);
  else print(describe(found));
  return statusExitCode(found);
};
