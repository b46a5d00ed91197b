import { resolve } from "node:path";
import { asProblem, Problem, UsageProblem } from "../errors.ts";
import { statOf } from "../os/files.ts";
import { expandPattern, matchesIn } from "./machine.ts";
import type { ToolCall, ToolReply } from "./tool.ts";

const HELP = `on_machine prints a name for this machine, or finds the files that are meant for it.

  on_machine [PATTERN]                    print PATTERN, by default %o_%d_%h, filled in
  on_machine -cmd match [FLAGS] PATTERN   print the paths whose parts are PATTERN's, or \`all\`

  %o system   %d distribution   %h host (or ON_MACHINE_HOSTNAME)   %a processor   %O Go's name for the system

  -base DIR          where to look; by default, here
  -filter dir|file   only folders, or only files
  -delimiter TEXT    what follows each path; by default, a newline
  -print0            a NUL follows each path
  -skip-last-delim   nothing follows the last path
  -json              print an array
`;

const SEE_HELP = "See `on_machine -h`";

/** Go's way: one hyphen or two, `-flag value` or `-flag=value`, and only before the first other word. */
function readFlags(args: readonly string[]) {
  const values = { cmd: "print", base: ".", filter: "", delimiter: "\n" };
  const switches = { print0: false, "skip-last-delim": false, json: false, h: false, help: false };
  const rest = [...args];
  for (let arg; /^-./.test(rest[0] ?? "") && (arg = rest.shift()!) !== "--";) {
    const [, name = "", attached] = /^--?([^=]*)(?:=(.*))?$/s.exec(arg)!;
    const wrong = (what: string) => new UsageProblem("on_machine", `\`${arg}\` ${what}`, SEE_HELP);
    if (Object.hasOwn(values, name)) {
      const value = attached ?? rest.shift();
      if (value === undefined) throw wrong("needs a value");
      values[name as keyof typeof values] = value;
    } else if (!Object.hasOwn(switches, name)) throw wrong("is not one of its flags");
    else if (!/^([01tf]|true|false)$/i.test(attached ?? "1")) throw wrong("is neither true nor false");
    else switches[name as keyof typeof switches] = /^[1t]/i.test(attached ?? "1");
  }
  return { ...values, ...switches, pattern: rest[0] };
}

function answer({ args, env, cwd }: ToolCall): string {
  const { cmd, pattern, filter, ...flags } = readFlags(args);
  const refuse = (wrong: string) => new Problem("on_machine", wrong, SEE_HELP);
  if (flags.h || flags.help) return HELP;
  if (cmd === "print") return `${expandPattern(pattern || "%o_%d_%h", env)}\n`;
  if (cmd !== "match") throw refuse(`\`-cmd ${cmd}\` is neither print nor match`);
  if (!["", "dir", "file"].includes(filter)) throw refuse(`\`-filter ${filter}\` is neither dir nor file`);
  if (!pattern?.trim()) throw refuse("`-cmd match` needs a pattern");
  const base = resolve(cwd, flags.base);
  if (!statOf(base)?.isDirectory()) throw refuse(`the base ${base} is not a folder`);

  const paths = matchesIn(base, pattern, env)
    .filter(({ isFolder }) => !filter || isFolder === (filter === "dir"))
    .map(({ path }) => path);
  if (flags.json) return JSON.stringify(filter && paths.length === 0 ? null : paths);
  const delimiter = flags.print0 ? "\0" : flags.delimiter;
  return paths.join(delimiter) + (paths.length === 0 || flags["skip-last-delim"] ? "" : delimiter);
}

/** The `on_machine` command. */
export function onMachine(call: ToolCall): ToolReply {
  try {
    return { status: 0, stdout: answer(call) };
  } catch (error) {
    const { exitCode, message } = asProblem(error, "on_machine");
    return { status: exitCode, stderr: `${message}\n` };
  }
}
