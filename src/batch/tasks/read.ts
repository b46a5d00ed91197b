import { readTextFile } from "../../config/text-file.ts";
import { statOf } from "../../os/files.ts";
import { Refusal } from "../refusal.ts";
import { parseList } from "./list.ts";
import { parseNodes, withNodes } from "./nodes.ts";
import type { Surroundings, Task } from "./task.ts";

const MAX_FILE_BYTES = 32 * 1024 * 1024;

export interface ProcessFile {
  path: string;
  format: "list" | "json";
}

/** A cfg's `tasks`, whose extension gives its format. */
export const processFileAt = (path: string): ProcessFile => ({
  path,
  format: /\.json$/i.test(path) ? "json" : "list",
});

export function readTasks({ path, format }: ProcessFile, surroundings: Surroundings): Task[] {
  if (!statOf(path))
    throw new Refusal(path, "this process file does not exist", "Correct the path", "system");
  const content = readTextFile(path, MAX_FILE_BYTES);
  if (!content.trim()) throw new Refusal(path, "this process file is empty", "List its tasks, one a line");
  return format === "json"
    ? withNodes([], parseNodes(path, content), surroundings)
    : parseList(path, content, surroundings);
}
