import { parseArgs, type ParseArgsOptionsConfig } from "node:util";
import { integer, readValue } from "../config/values.ts";
import { errorCode, reasonOf, UsageProblem } from "../errors.ts";

/** util.parseArgs for a verb, with its errors in ctl's grammar. `where` is the command as typed. */
export function parseOptions<const T extends ParseArgsOptionsConfig>(
  where: string,
  args: string[],
  options: T,
  fix = `See \`${where} -h\``,
) {
  // parseArgs takes the value in `--priority -5` for an option.
  const words = [...args];
  for (let index = 0; index < words.length && words[index] !== "--"; index++) {
    if (/^--\w+$/.test(words[index]!) && /^-\d+$/.test(words[index + 1] ?? ""))
      words.splice(index, 2, `${words[index]}=${words[index + 1]}`);
  }
  try {
    return parseArgs({ args: words, options, allowPositionals: true });
  } catch (error) {
    if (!errorCode(error)?.startsWith("ERR_PARSE_ARGS")) throw error;
    const wrong = reasonOf(error)
      .split(/\.\s|\n/)[0]!
      .replace(/\.$/, "");
    throw new UsageProblem(where, wrong[0]!.toLowerCase() + wrong.slice(1), fix);
  }
}

/** For a verb that takes no other words. */
export function parseOnlyOptions<const T extends ParseArgsOptionsConfig>(
  where: string,
  args: string[],
  options: T,
) {
  const { values, positionals } = parseOptions(where, args, options);
  if (positionals.length === 0) return values;
  throw new UsageProblem(where, `\`${positionals[0]}\` is one word too many`, "Remove it");
}

/** Undefined if the option was not given. `flag` is all that is typed before the value, such as `-n `. */
export const readOption = <T>(
  where: string,
  flag: string,
  text: string | undefined,
  read: (text: string) => T,
) => (text === undefined ? undefined : readValue(where, flag + text, () => read(text)));

export const LINES_OPTION = { lines: { type: "string", short: "n" } } as const;

/** All of them, if the option was not given. */
export const readLines = (where: string, text: string | undefined) =>
  readOption(where, "-n ", text, integer(0, Number.MAX_SAFE_INTEGER)) ?? Infinity;
