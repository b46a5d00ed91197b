import { localTime } from "../../batch/log-line.ts";
import { printError } from "../print.ts";
import { oneLine } from "../style.ts";

/** After the local time, as `2027/01/05 14:03:09`. */
export function say(text: string): void {
  printError(`${localTime().slice(0, 19).replaceAll("-", "/")} ${oneLine(text)}`);
}
