import { lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { Problem } from "../errors.ts";
import { launcherPath, pythonFolder } from "../install.ts";
import { realPath } from "../os/files.ts";
import type { Command } from "./command.ts";
import { LINKED } from "./linked.ts";
import { print } from "./print.ts";

/** Absent, or a link to this or an earlier install of ctl. */
function isReplaceable(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return !stats || (stats.isSymbolicLink() && readlinkSync(path).endsWith("/bin/ctl"));
}

export const link: Command = ({ value }) => {
  const folder = resolve(value!);
  const names = Object.keys(LINKED);
  const taken = names.filter((name) => !isReplaceable(join(folder, name)));
  if (taken.length > 0)
    throw new Problem(
      folder,
      `it already holds ${taken.join(", ")}`,
      "Move those away, or name another folder",
    );
  mkdirSync(folder, { recursive: true });
  for (const name of names) {
    rmSync(join(folder, name), { force: true });
    symlinkSync(launcherPath, join(folder, name));
  }
  print(`Made ${names.join(", ")} in ${folder}.`);
  if (!process.env.PATH?.split(":").some((each) => realPath(each) === realPath(folder)))
    print("That folder is not on your PATH yet.");
  print(`For a driver script that imports pyrunner, add ${pythonFolder} to PYTHONPATH.`);
  return 0;
};
