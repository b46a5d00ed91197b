import { locateLog } from "../control/status.ts";
import { currentLog, type LogPlace } from "../log/paths.ts";
import { LogReader } from "../log/reader.ts";
import { statOf } from "../os/files.ts";
import type { AppCommand } from "./command.ts";
import { printError, write } from "./print.ts";

export function printLog(name: string, place: LogPlace, lines: number): void {
  using reader = new LogReader(place, lines);
  let empty = true;
  for (const chunk of reader.snapshot()) {
    write(chunk);
    empty = false;
  }
  if (empty && !statOf(currentLog(place))) printError(`${name} has no log yet.`);
}

export const tail: AppCommand = async (app, { lines }) => {
  printLog(app.name, (await locateLog(app))(), lines);
  return 0;
};
