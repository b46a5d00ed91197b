import { readFileSync, statSync } from "node:fs";
import { errorCode, reasonOf, UsageProblem } from "../errors.ts";
import { formatSize } from "./values.ts";

export const MAX_CFG_BYTES = 1024 * 1024;

/** A file that a user wrote, as text: UTF-8, less any byte-order mark. Line ends are as saved. */
export function readTextFile(path: string, maxBytes = MAX_CFG_BYTES): string {
  const refuse = (wrong: string, fix: string) => new UsageProblem(path, wrong, fix);
  const notText = () => refuse("this is not UTF-8 text", "Save it as UTF-8");
  let content: string;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw refuse("this is not a file", "Name a regular file");
    if (stats.size > maxBytes)
      throw refuse(`this is over the limit of ${formatSize(maxBytes)}`, "Make it smaller");
    content = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (error instanceof UsageProblem) throw error;
    if (errorCode(error) === "ERR_ENCODING_INVALID_ENCODED_DATA") throw notText();
    throw refuse(`cannot read it: ${reasonOf(error)}`, "Check the path and its permissions");
  }
  if (content.includes("\0")) throw notText();
  return content;
}

export const splitLines = (content: string) => content.split(/\r\n|\r|\n/);
