import { readFileSync, statSync } from "node:fs";
import { ignoring, reasonOf, UsageProblem } from "../errors.ts";
import { formatSize } from "./values.ts";

export const MAX_CFG_BYTES = 1024 * 1024;

/** What a user wrote, as text: UTF-8, less any byte-order mark. Line ends are as saved. */
export function decodeText(where: string, bytes: Uint8Array): string {
  const decode = () => new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  const content = ignoring(["ERR_ENCODING_INVALID_ENCODED_DATA"], decode);
  if (content !== undefined && !content.includes("\0")) return content;
  throw new UsageProblem(where, "this is not UTF-8 text", "Save it as UTF-8");
}

export function readTextFile(path: string, maxBytes = MAX_CFG_BYTES): string {
  const refuse = (wrong: string, fix: string) => new UsageProblem(path, wrong, fix);
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw refuse("this is not a file", "Name a regular file");
    if (stats.size > maxBytes)
      throw refuse(`this is over the limit of ${formatSize(maxBytes)}`, "Make it smaller");
    return decodeText(path, readFileSync(path));
  } catch (error) {
    if (error instanceof UsageProblem) throw error;
    throw refuse(`cannot read it: ${reasonOf(error)}`, "Check the path and its permissions");
  }
}

export const splitLines = (content: string, most?: number) => content.split(/\r\n|\r|\n/, most);
