import { locateLog } from "../control/status.ts";
import { currentLog } from "../log/paths.ts";
import { LogReader } from "../log/reader.ts";
import { statOf } from "../os/files.ts";
import type { AppCommand } from "./command.ts";
import { printError, write } from "./print.ts";

export const tail: AppCommand = async (app, { lines }) => {
  const place = (await locateLog(app))();
  using reader = new LogReader(place, lines);
  let empty = true;
  for (const chunk of reader.snapshot()) {
    write(chunk);
    empty = false;
  }
  if (empty && !statOf(currentLog(place))) printError(`${app.name} has no log yet.`);
  return 0;
};
