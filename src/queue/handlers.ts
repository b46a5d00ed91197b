import { join } from "node:path";
import { UsageProblem } from "../errors.ts";
import { entriesOf, statOf } from "../os/files.ts";
import { MODULE_EXTENSIONS } from "../run/user-module.ts";
import { checkType } from "./job.ts";

const TYPES_NAMED = 12;

export interface HandlerFile {
  path: string;
  isModule: boolean;
}

const typeOf = (entry: string) => entry.replace(/\.[^.]+$/, "");

/** A module, or else an executable named TYPE or TYPE.ANYTHING. Throws a `UsageProblem` if there is neither. */
export function findHandler(folder: string, type: string): HandlerFile {
  checkType(folder, type);
  const stem = join(folder, type);
  const module = MODULE_EXTENSIONS.find((extension) => statOf(stem + extension)?.isFile());
  if (module) return { path: stem + module, isModule: true };

  const entries = entriesOf(folder).toSorted();
  const isNamed = (entry: string) =>
    (entry === type || typeOf(entry) === type) && !/~$|\.(bak|orig)$/.test(entry);
  const files = entries
    .filter(isNamed)
    .map((entry) => join(folder, entry))
    .filter((path) => statOf(path)?.isFile());
  const path = files.find((file) => statOf(file)!.mode & 0o111);
  if (path) return { path, isModule: false };
  if (files[0]) throw new UsageProblem(files[0], "this handler is not executable", "Run `chmod +x` on it");
  const known = [...new Set(entries.filter((entry) => /^\w/.test(entry)).map(typeOf))].slice(0, TYPES_NAMED);
  throw new UsageProblem(
    folder,
    `unknown job type \`${type}\`: it has no handler here`,
    `Add ${type}.ts, ${type}.js or an executable ${type}${known.length > 0 ? `, or use one of ${known.join(", ")}` : ""}`,
  );
}
