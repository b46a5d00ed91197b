import { lstatSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { DAY } from "../config/duration.ts";
import { Problem } from "../errors.ts";
import { entriesOf, realPath } from "../os/files.ts";
import { homeFolder } from "../os/folders.ts";

export interface Purge {
  root: string;
  days: number;
  /** When this run began. */
  began: number;
  /** This run's logs and their folders. */
  current: readonly string[];
  /** The project's own files and folders. A root that holds one of them is no folder of logs. */
  project: readonly string[];
}

const isWithin = (folder: string, path: string) => `${path}/`.startsWith(folder.replace(/\/?$/, "/"));

/** Removes the old entries of the folder of logs. A symlink is removed, and never followed. */
export function purge({ root, days, began, current, project }: Purge): void {
  if (days < 0) return;
  const folder = realPath(root);
  const held = [homeFolder(), ...project].find((path) => isWithin(folder, realPath(path)));
  if (held)
    throw new Problem(
      root,
      `this holds ${held}, so it is not purged`,
      "Give APP_ROOT_LOG_DIR a folder of its own",
    );
  const spared = new Set<string>();
  for (const path of current.flatMap((each) => [each, realPath(each)])) {
    for (let each = path; !spared.has(each); each = dirname(each)) spared.add(each);
  }
  for (const name of entriesOf(root)) {
    const path = join(folder, name);
    if (name.startsWith(".") || spared.has(path) || spared.has(join(root, name))) continue;
    const modified = lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (modified < Math.min(began, Date.now() - days * DAY)) rmSync(path, { recursive: true, force: true });
  }
}
