import { isAbsolute, join, resolve } from "node:path";
import { isSameFile, statOf } from "./files.ts";

export const homeFolder = () => process.env.HOME || process.getBuiltinModule("node:os").homedir();

const XDG_DEFAULTS = { CONFIG: ".config", STATE: ".local/state", DATA: ".local/share", CACHE: ".cache" };

/** The XDG specification says to ignore a value that is empty or relative. */
export function xdgFolder(which: keyof typeof XDG_DEFAULTS): string {
  const set = process.env[`XDG_${which}_HOME`];
  return set && isAbsolute(set) ? set : join(homeFolder(), XDG_DEFAULTS[which]);
}

export const ctlHome = () => resolve(process.env.CTL_HOME || join(xdgFolder("STATE"), "ctl"));

/** The current folder as the user's shell spells it, symlinks unresolved. */
export function currentFolder(): string {
  const typed = process.env.PWD;
  const here = statOf(".");
  return typed && isAbsolute(typed) && here && isSameFile(here, statOf(typed)) ? typed : process.cwd();
}
