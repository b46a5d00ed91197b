import { basename } from "node:path";
import type { App } from "../config/config.ts";
import { setsCtlKey } from "../config/dialect.ts";
import { readTextFile } from "../config/text-file.ts";
import { statOf } from "../os/files.ts";
import { appAt, cfgsIn, foldersFrom, isActive, recordedApps } from "./find.ts";

export function isCtlCfg(path: string): boolean {
  if (statOf(path.replace(/cfg$/, "sh"))) return true;
  try {
    return setsCtlKey(readTextFile(path), basename(path, ".cfg"));
  } catch {
    return false;
  }
}

/** The apps of the current folder, or else of its `apps`. */
export function localApps(from?: string): App[] {
  const lists = foldersFrom(from).map((folder) => cfgsIn(folder).filter(isCtlCfg));
  return lists.find((cfgs) => cfgs.length > 0)?.map(appAt) ?? [];
}

/** The apps here, then all others that are running. */
export function listedApps(): App[] {
  const local = localApps();
  const listed = new Set(local.map(({ stateDir }) => stateDir));
  const others = recordedApps().filter((each) => isActive(each) && !listed.has(each.app.stateDir));
  return [...local, ...others.map(({ app }) => app)];
}
