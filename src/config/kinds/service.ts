import { join } from "node:path";
import { statOf } from "../../os/files.ts";
import { readCheck, showCheck } from "../check.ts";
import {
  commandKey,
  durationKey,
  type Keys,
  positiveDurationKey,
  refuseLoneZone,
  scheduleKeys,
  type Settings,
  sizeKey,
  type Source,
} from "../keys.ts";
import * as values from "../values.ts";

const checkKey = { read: readCheck, show: showCheck, verbatim: (text: string) => /^run\s/i.test(text) };

export const keys = {
  command: commandKey,
  execfile: { read: values.path },
  interval: durationKey,
  ...scheduleKeys,
  restart: { read: values.oneOf("always", "on-failure", "never"), fallback: "always" },
  restart_delay: { ...positiveDurationKey, fallback: "100ms" },
  restart_delay_max: { ...positiveDurationKey, fallback: "30s" },
  ready: checkKey,
  ready_timeout: { ...positiveDurationKey, fallback: "60s" },
  health: checkKey,
  health_interval: { ...positiveDurationKey, fallback: "10s" },
  max_memory: sizeKey,
} satisfies Keys;

export function complete(settings: Settings<typeof keys>, { app, folder, problem }: Source) {
  const { command, interval, cron, tz } = settings;
  if (command && settings.execfile) {
    throw problem("execfile", "`command` and `execfile` are both set", "Keep one of the two");
  }
  if (cron && interval !== undefined)
    throw problem("cron", "`cron` and `interval` are both set", "Keep one of the two");
  refuseLoneZone({ cron, tz }, problem);
  if (command) return { execfile: undefined, selfLocking: false };

  const execfile = settings.execfile ?? join(folder, `${app}.sh`);
  if (statOf(execfile)?.isFile()) return { execfile, selfLocking: true };
  throw settings.execfile
    ? problem("execfile", `the script ${execfile} does not exist`, "Correct the path")
    : problem(
        "command",
        `there is no \`command\`, and no ${app}.sh beside the cfg`,
        "Add a line such as `command = node server.js`",
      );
}
