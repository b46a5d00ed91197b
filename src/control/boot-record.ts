import { basename, join } from "node:path";
import type { App } from "../config/config.ts";
import { readVersioned } from "../os/files.ts";
import { ctlHome, homeFolder } from "../os/folders.ts";

/** Which systemd unit `--boot` made for an app. */
export interface BootRecord {
  version: 1;
  unit: string;
  user: boolean;
}

export const bootRecordPath = ({ stateDir }: App) => join(stateDir, "boot.json");

/** Names the app's unit, or marks its crontab line. */
export const bootName = ({ name, stateDir }: App) =>
  `ctl-${name.replace(/[^\w-]/g, "_")}-${basename(stateDir)}`;

/** All that is recorded of the caller's environment: where programs and ctl's own files are, and no secret. */
export function bootEnvironment(): Record<string, string> {
  const { PATH, XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_CACHE_HOME, LANG } = process.env;
  const kept = {
    PATH,
    HOME: homeFolder(),
    CTL_HOME: ctlHome(),
    XDG_CONFIG_HOME,
    XDG_DATA_HOME,
    XDG_CACHE_HOME,
    LANG,
  };
  return Object.fromEntries(
    Object.entries(kept).filter((pair): pair is [string, string] => Boolean(pair[1])),
  );
}

/** Starts an app through its unit, if it has one, so that systemd knows it to be running. True if that worked. */
export async function startThroughBoot(app: App): Promise<boolean> {
  const record = readVersioned<BootRecord>(bootRecordPath(app), 1);
  return record !== undefined && (await import("./systemd.ts")).startUnit(app, record);
}
