import { loadConfig } from "../config/load.ts";
import { bootEnvironment } from "../control/boot-record.ts";
import { installCronLine, removeCronLine } from "../control/crontab.ts";
import { installUnit, removeUnit, systemdRuns } from "../control/systemd.ts";
import type { AppCommand } from "./command.ts";
import { print } from "./print.ts";

export const boot: AppCommand = (app) => {
  // With the little that it will have at boot, so that a cfg which leans on this shell fails now.
  const { USER, LOGNAME } = process.env;
  const config = loadConfig(app, { ...bootEnvironment(), USER, LOGNAME });
  const done = systemdRuns() ? installUnit(app, config) : installCronLine(app);
  print(
    [
      ...done,
      `${app.name} will start at boot with your PATH. Any other variable that it needs belongs in its cfg or env_file.`,
    ].join("\n"),
  );
  return 0;
};

export const noBoot: AppCommand = (app) => {
  const done = [...removeUnit(app), ...removeCronLine(app)];
  print(done.length > 0 ? done.join("\n") : `${app.name} was not set to start at boot.`);
  return 0;
};
