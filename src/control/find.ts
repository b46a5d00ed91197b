// From a name, as a user types it, to an app.
import { basename, dirname, join, resolve } from "node:path";
import type { App } from "../config/config.ts";
import { ifExists, UsageProblem } from "../errors.ts";
import { installRoot } from "../install.ts";
import { folderIdentity, hasEnded, readStatus, type Status } from "../loop/status.ts";
import { entriesOf, realPath, statOf } from "../os/files.ts";
import { ctlHome, currentFolder, xdgFolder } from "../os/folders.ts";
import { shortHash } from "../os/hash.ts";
import { bootId } from "../os/processes.ts";

export const SHIPPED = ["jobs", "queue", "dashboard"];
const shippedFolder = join(installRoot, "apps");
export const userFolder = () => join(xdgFolder("CONFIG"), "ctl");

const statesOf = (name: string) => join(ctlHome(), "apps", name);
const isFile = (path: string) => statOf(path)?.isFile() ?? false;

export interface Recorded {
  app: App;
  status: Status;
}

/** Every app that has been started, or those of one name. */
export function recordedApps(names = entriesOf(join(ctlHome(), "apps"))): Recorded[] {
  return names.flatMap((name) =>
    entriesOf(statesOf(name)).flatMap((id) => {
      const stateDir = join(statesOf(name), id);
      const status = readStatus(stateDir);
      return status ? [{ app: { name, cfg: status.cfg, stateDir }, status }] : [];
    }),
  );
}

/** Not ended, as far as the status file tells. Its loop may have been killed. */
export const isActive = ({ status }: Recorded) => !hasEnded(status) && status.loop.boot === bootId();

/** The user's own jobs, queue and dashboard keep their state when ctl is installed anew or their cfg is overridden. */
function stateId(name: string, cfg: string): string {
  const isUsers =
    SHIPPED.includes(name) && [shippedFolder, realPath(userFolder())].includes(realPath(dirname(cfg)));
  return isUsers ? "user" : shortHash(cfg);
}

/** The app of a cfg: by its path as typed, or else by the file that the path now leads to. */
export function appAt(cfg: string): App {
  const name = basename(cfg, ".cfg");
  const typed = { name, cfg, stateDir: join(statesOf(name), stateId(name, cfg)) };
  const recorded = recordedApps([name]);
  const isTyped = ({ app }: Recorded) => app.stateDir === typed.stateDir || app.cfg === cfg;
  const isSameFile = ({ status }: Recorded) => status.resolved.folder === folderIdentity(dirname(cfg));
  const active = recorded.filter(isActive);
  const byPath = active.find(isTyped);
  if (byPath) return { ...byPath.app, cfg };
  const byFile = active.find(isSameFile);
  if (byFile) return isFile(byFile.app.cfg) ? byFile.app : { ...byFile.app, cfg };
  return { ...((recorded.find(isTyped) ?? recorded.find(isSameFile))?.app ?? typed), cfg };
}

export const cfgsIn = (folder: string) =>
  entriesOf(folder)
    .filter((entry) => /.\.cfg$/.test(entry))
    .toSorted()
    .map((entry) => join(folder, entry));

/** The folder that names are found from, and its `apps`. None if that folder has been deleted. */
export function foldersFrom(from = ifExists(currentFolder)): string[] {
  return from ? [from, join(from, "apps")] : [];
}

/** One of `jobs`, `queue` and `dashboard`, whatever the current folder holds. */
export function userApp(name: string): App {
  const own = join(userFolder(), `${name}.cfg`);
  return appAt(isFile(own) ? own : join(shippedFolder, `${name}.cfg`));
}

export interface Search {
  /** The default is the current folder. A name inside a cfg is found from that cfg's. */
  from?: string;
  /** Looked in first: the folder of a script that is named after the app. */
  beside?: string | undefined;
}

export function findApp(typed: string, { from, beside }: Search = {}): App {
  const stem = typed.replace(/\.cfg$/, "");
  if (typed.includes("/")) {
    const path = resolve(typed.startsWith("/") ? "/" : (from ?? currentFolder()), stem);
    // `apps/feeds` may be a folder that holds feeds.cfg.
    const cfg = [`${path}.cfg`, join(path, `${basename(path)}.cfg`)].find(isFile) ?? `${path}.cfg`;
    const app = appAt(cfg);
    if (isFile(cfg) || readStatus(app.stateDir)) return app;
    throw new UsageProblem(cfg, "there is no such cfg", `Make one with \`ctl ${stem} --init -- COMMAND\``);
  }
  const here = [...(beside ? [beside] : []), ...foldersFrom(from)];
  const cfg = [...here, userFolder()].map((folder) => join(folder, `${stem}.cfg`)).find(isFile);
  if (cfg) return appAt(cfg);
  if (SHIPPED.includes(stem)) return userApp(stem);

  const recorded = /^\.*$/.test(stem) ? [] : recordedApps([stem]);
  // One whose cfg was here, and has gone, is still this folder's.
  const wasHere = recorded.filter(({ app }) => here.includes(dirname(app.cfg)));
  const living = recorded.filter((each) => isActive(each) || isFile(each.app.cfg));
  const [only, other] = [wasHere, living, recorded].find((list) => list.length > 0) ?? [];
  if (only && other) {
    throw new UsageProblem(
      stem,
      `this could be ${only.app.cfg} or ${other.app.cfg}`,
      "Give the path of the one you mean",
    );
  }
  if (only) return only.app;
  const cfgs = [...here, userFolder()].flatMap(cfgsIn).map((path) => basename(path, ".cfg"));
  const known = new Set([
    ...cfgs,
    ...recordedApps()
      .filter(isActive)
      .map(({ app }) => app.name),
    ...SHIPPED,
  ]);
  throw new UsageProblem(
    stem,
    `there is no such app`,
    `Name one of ${[...known].join(", ")}, or make it with \`ctl ${stem} --init -- COMMAND\``,
  );
}
