// Reading a file that is a shell script: a shell cfg, or a batch's profile.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode, reasonOf, UsageProblem } from "../errors.ts";
import type { Env } from "../os/spawn.ts";
import { splitLines } from "./text-file.ts";

const SOURCE_TIMEOUT_MS = 10_000;
const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;
const SET_BY_THE_SHELL = /^(_|_AST_FEATURES|A__z|SHLVL|PWD|OLDPWD|LOGNAME|_ctl_.*)$/;
const END = "_ctl_end=1";

export interface Sourcing {
  file: string;
  /** The file's text, from `readTextFile`. */
  content: string;
  env: Env;
  /** The default is the file's shebang's, or else bash. */
  shell?: string[];
  /** The default is the file's folder. */
  cwd?: string;
  /** Take every variable that the file sets, and not only those that it exports. */
  allVariables: boolean;
  /** A file whose last command fails is an error. */
  checkStatus?: boolean;
}

/** The shell's own complaints name the file and a line. Some shells carry on after one. */
function complaint(file: string, stderr: string): UsageProblem | undefined {
  for (const line of splitLines(stderr)) {
    if (!line.startsWith(file)) continue;
    const number = /(?:line |: |\[|:)(\d+)(?:\]?:|$)/.exec(line.slice(file.length))?.[1];
    const wrong = line.replaceAll(file, "").replace(/^(?:[:\s.]|eval|line \d+|\[?\d+\]?(?=:))+/, "");
    if (wrong.startsWith("warning")) continue;
    return new UsageProblem(
      number ? `${file}:${number}` : file,
      wrong,
      "Correct the line: the shell reads this file",
    );
  }
  return undefined;
}

/** Sources a file in a child shell, and gives the variables that it set or changed. */
export function sourceFile(sourcing: Sourcing): Record<string, string> {
  const { file, content, env, cwd = dirname(file), allVariables, checkStatus } = sourcing;
  const shebang = /^#!\s*(\S.*)/.exec(content)?.[1]?.trim().split(/\s+/);
  const [shell = "bash", ...options] = sourcing.shell ?? shebang ?? [];
  const clean = splitLines(content).join("\n");
  // A shell takes a CR or a byte-order mark for part of a word, so such a file is given to it as text.
  const asSaved = readFileSync(file, "utf8") === clean;
  const script = `${allVariables ? "set -a; " : ""}${asSaved ? '. "$0"' : 'eval "$(cat <&0)"'} >/dev/null
    _ctl_status=$? /usr/bin/env -0 && printf %s ${END}`;
  const result = process
    .getBuiltinModule("node:child_process")
    .spawnSync(shell, [...options, "-c", script, file], {
      cwd,
      env,
      // Text has no BASH_SOURCE, but $0 is the file.
      input: asSaved ? "" : clean.replace(/(?<=\$\{?)BASH_SOURCE(\[0\]|\b)/g, "0"),
      encoding: "utf8",
      timeout: SOURCE_TIMEOUT_MS,
      killSignal: "SIGKILL",
      maxBuffer: MAX_OUTPUT_BYTES,
    });
  if (errorCode(result.error) === "ETIMEDOUT") {
    throw new UsageProblem(
      file,
      `sourcing it took over ${SOURCE_TIMEOUT_MS / 1000} s`,
      "Keep slow work out of this file",
    );
  }
  if (result.error) {
    const reason = errorCode(result.error) === "ENOENT" ? "it is not installed" : reasonOf(result.error);
    throw new UsageProblem(
      `${file}:1`,
      `cannot source it with ${shell}: ${reason}`,
      "Install that shell, or name another in the shebang",
    );
  }
  const problem = complaint(file, result.stderr);
  if (problem) throw problem;

  const pairs = result.stdout.split("\0");
  const said = splitLines(result.stderr.trim()).at(-1);
  if (pairs.pop() !== END || (checkStatus && !pairs.includes("_ctl_status=0"))) {
    throw new UsageProblem(
      file,
      `it ${checkStatus ? "failed" : "exited"} while being sourced${said ? ` (${said})` : ""}`,
      "Make it set its variables and end well",
    );
  }
  const variables = pairs.map(
    (pair) => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)] as const,
  );
  const assigned = new Set(clean.match(/(?<=^|[\s;])\w+(?==)/gm));
  return Object.fromEntries(
    variables.filter(
      ([name, value]) => !SET_BY_THE_SHELL.test(name) && (env[name] !== value || assigned.has(name)),
    ),
  );
}
