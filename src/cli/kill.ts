import { stop } from "../control/stop.ts";
import type { AppCommand } from "./command.ts";
import { printProgress } from "./print.ts";

export const kill: AppCommand = async (app, { now, json }) => {
  const message = await stop(app, { now });
  printProgress(
    json ? JSON.stringify({ app: app.name, ok: true, message, exit_code: 0 }) : `${app.name} ${message}`,
  );
  return 0;
};
