import { parseArgs, type ParseArgsOptionsConfig } from "node:util";
import { errorCode, reasonOf, UsageProblem } from "../errors.ts";

/** util.parseArgs for a verb, with its errors in ctl's grammar. `where` is the command as typed. */
export function parseOptions<const T extends ParseArgsOptionsConfig>(
  where: string,
  args: string[],
  options: T,
  help = `${where.split(" ").slice(0, 2).join(" ")} -h`,
) {
  try {
    return parseArgs({ args, options, allowPositionals: true, tokens: true });
  } catch (error) {
    if (!errorCode(error)?.startsWith("ERR_PARSE_ARGS")) throw error;
    const wrong = reasonOf(error)
      .split(/\.\s|\n/)[0]!
      .replace(/\.$/, "");
    throw new UsageProblem(where, wrong[0]!.toLowerCase() + wrong.slice(1), `See \`${help}\``);
  }
}
