import { formatSize } from "../config/values.ts";
import { listedApps } from "../control/local-apps.ts";
import { statusOf } from "../control/status.ts";
import { homeFolder } from "../os/folders.ts";
import { processTable } from "../os/processes.ts";
import { psTable } from "../os/ps.ts";
import type { Command } from "./command.ts";
import { print, printJson } from "./print.ts";
import { age, toneOf } from "./status.ts";
import { formatTable } from "./style.ts";

export const table: Command = async ({ json }) => {
  // `ps` runs while the state folders are read. A slim container has none.
  const listing = psTable().catch(processTable);
  const apps = listedApps();
  const processes = await listing;
  const statuses = await Promise.all(apps.map((app) => statusOf(app, processes)));
  if (json) printJson(statuses);
  else if (statuses.length === 0)
    print("No apps here, and none running. Make one with `ctl NAME --init -- COMMAND`, or see `ctl -h`.");
  else {
    const home = `${homeFolder()}/`;
    const rows = statuses.map((status) => [
      status.app,
      status.kind ?? "-",
      {
        text:
          status.state +
          (status.cfg_error
            ? " (cfg error)"
            : status.failing && status.state !== "backoff" && status.state !== "failed"
              ? " (failing)"
              : ""),
        tone: toneOf(status),
      },
      `${status.pid ?? status.loop_pid ?? "-"}`,
      status.since ? age(status.since) : "-",
      `${status.restarts}`,
      status.cpu === null ? "-" : `${status.cpu}%`,
      status.memory ? formatSize(status.memory) : "-",
      status.cfg.startsWith(home) ? `~/${status.cfg.slice(home.length)}` : status.cfg,
    ]);
    print(formatTable(["APP", "KIND", "STATE", "PID", "SINCE", "RESTARTS", "CPU", "MEMORY", "CFG"], rows));
  }
  return 0;
};
