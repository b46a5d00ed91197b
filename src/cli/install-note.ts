import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { installRoot } from "../install.ts";
import { realPath } from "../os/files.ts";
import { ctlHome } from "../os/folders.ts";

/** A copy of the launcher finds the install by this link when `ctl` is not on its PATH, as under cron. */
export function leaveInstallNote(): void {
  const link = join(ctlHome(), "install");
  if (realPath(link) === installRoot) return;
  try {
    rmSync(link, { force: true });
    symlinkSync(installRoot, link);
  } catch {
    // Another start has just done the same, or the disk is full. Neither is this start's failure.
  }
}
