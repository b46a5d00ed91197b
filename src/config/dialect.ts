import { schemas } from "./config.ts";
import { commonKeys } from "./keys.ts";
import { splitLines } from "./text-file.ts";

/** The variables that ctl reads as keys too. */
export const KEY_VARIABLES: Readonly<Record<string, string>> = {
  COMMAND: "command",
  LOGFILE: "logfile",
  LOCKFILE: "lockfile",
  EXECFILE: "execfile",
  SLEEP_INTERVAL: "interval",
};

const isKeyOfAnyKind = (name: string) =>
  name !== name.toUpperCase() &&
  [commonKeys, ...Object.values(schemas).map(({ keys }) => keys)].some((keys) =>
    Object.hasOwn(keys, name.toLowerCase()),
  );

const SHELL_CONSTRUCT =
  /^(?:export|readonly|typeset|declare|source|\.|if|case|for|function|set|unset|\[\[?)\s+[^=\s]|^[\w-]+\s*\(\)|`|\$\(/;
const SECTION = /^\[\s*[\w.:-]+\s*\]\s*(?:[#;].*)?$/;

const settingLines = (content: string) =>
  splitLines(content)
    .map((line) => line.trim())
    .filter((line) => line && !/^[#;]/.test(line));

const nameSetBy = (line: string) => /^(?:export\s+)?([\w.-]+)\s*=/.exec(line)?.[1] ?? "";

/** Any sign of INI wins, so that a broken INI file is reported and never run. */
export function isShell(content: string): boolean {
  if (content.startsWith("#!")) return true;
  const lines = settingLines(content);
  const isIni = (line: string) =>
    SECTION.test(line) || /^[\w.-]+\s+=/.test(line) || isKeyOfAnyKind(nameSetBy(line));
  return lines.some((line) => SHELL_CONSTRUCT.test(line)) && !lines.some(isIni);
}

/** False for another program's file, such as Python's `setup.cfg`. Runs nothing. */
export function setsCtlKey(content: string, app: string): boolean {
  let ours = true;
  return settingLines(content).some((line) => {
    if (SECTION.test(line))
      ours = ["ctl", app.toLowerCase()].includes(/[\w.:-]+/.exec(line)![0].toLowerCase());
    const name = nameSetBy(line);
    return ours && (isKeyOfAnyKind(name) || Object.hasOwn(KEY_VARIABLES, name));
  });
}
