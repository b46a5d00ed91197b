import type { Env } from "../os/spawn.ts";

export interface Invocation {
  argv: readonly string[];
  program?: string;
  /** The child is the user's program itself, with no shell left in between. */
  plain: boolean;
}

const SHELL_WORDS = new Set(
  `! . : [ [[ { alias break case cd command continue echo eval exec exit export false for function getopts hash if
   kill printf pwd read readonly return set shift source test time times trap true type ulimit umask unalias unset
   until wait while`.split(/\s+/),
);
const LITERAL_WORDS = /^[\w\u00a1-\uffff@%+=:,./ \t-]+$/;
const QUOTED = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs;
const ASSIGNMENTS = /^(?:[A-Za-z_]\w*=\S*\s+)*/;
const OPERATOR = /[;|()`\n'"]|(?<![<>])&/;

/** Quotes a word so that a shell reads it back unchanged. */
export const shellQuote = (word: string) =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) && !/^\w+=/.test(word)
    ? word
    : `'${word.replaceAll("'", `'\\''`)}'`;

const holdsOddNames = new WeakMap<Env, boolean>();

function viaShell(line: string, env: Env, plain: boolean): Invocation {
  // dash drops variables such as `my.var`. bash, called as sh, passes them on.
  const odd = holdsOddNames.getOrInsertComputed(env, () => Object.keys(env).some((name) => /\W/.test(name)));
  return { program: odd ? "bash" : "/bin/sh", argv: ["sh", "-c", line], plain };
}

/** How to run a shell line so that a plain command ends up as ctl's own child. */
export function invocationOf(command: string, env: Env): Invocation {
  const line = command.trim();
  const bare = line.replace(QUOTED, (quoted) => "/".repeat(quoted.length));
  const start = ASSIGNMENTS.exec(bare)![0].length;
  const program = /^\S*/.exec(bare.slice(start))![0];
  if (OPERATOR.test(bare) || /^$|^#|^\d*[<>]|^\w+=/.test(program)) return viaShell(line, env, false);
  if (SHELL_WORDS.has(program)) return viaShell(line, env, program === "exec");
  if (start === 0 && LITERAL_WORDS.test(line)) return { argv: line.split(/[ \t]+/), plain: true };
  // dash does not replace itself with even a lone command.
  return viaShell(`${line.slice(0, start)}exec ${line.slice(start)}`, env, true);
}
