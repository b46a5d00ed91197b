import { printError } from "../print.ts";
import { oneLine } from "../style.ts";

/** After the local time, as `2027/01/05 14:03:09`. */
export function say(text: string): void {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  printError(`${local.slice(0, 10).replaceAll("-", "/")} ${local.slice(11, 19)} ${oneLine(text)}`);
}
