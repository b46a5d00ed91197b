import { homeFolder } from "../os/folders.ts";
import { BadValue, formatSize } from "./values.ts";

/** Linux passes no longer variable to a program. */
const MAX_VALUE_LENGTH = 128 * 1024;
const MAX_NESTING = 32;

type Lookup = (name: string) => string | undefined;

function closingBrace(text: string, from: number): number {
  for (let index = from, depth = 1; index < text.length; index++) {
    if (text[index] === "{") depth++;
    else if (text[index] === "}" && --depth === 0) return index;
  }
  throw new BadValue("has a `${` that is never closed", "Add the `}`, or put the value in single quotes");
}

/** Expands `~`, `$VAR`, `${VAR}` and `${VAR:-x}`. `\$` is a dollar sign. */
export function expand(text: string, lookup: Lookup, depth = 0): string {
  if (depth > MAX_NESTING) throw new BadValue(`nests over ${MAX_NESTING} deep`, "Write it more simply");
  const required = (name: string) => {
    const value = lookup(name);
    if (value !== undefined) return value;
    throw new BadValue(
      "uses a variable that is not set",
      `Set ${name}, give a default as in \`\${${name}:-x}\`, or put the value in single quotes`,
    );
  };
  const braced = (body: string) => {
    const [, name, colon, fallback] = /^([A-Za-z_][\w.]*)(?:(:?)-(.*))?$/s.exec(body) ?? [];
    if (!name)
      throw new BadValue("has a `${...}` that ctl does not expand", "Write `${NAME}` or `${NAME:-default}`");
    if (fallback === undefined) return required(name);
    const value = lookup(name);
    return value === undefined || (colon && !value) ? expand(fallback, lookup, depth + 1) : value;
  };

  const token = /\\\$|\$([A-Za-z_]\w*)|\$[{(]|(?<=^|[\s:,])~(?=\/)|^~$/g;
  let result = "";
  let done = 0;
  for (let match; (match = token.exec(text)); done = token.lastIndex) {
    result += text.slice(done, match.index);
    if (match[0] === "~") result += lookup("HOME") || homeFolder();
    else if (match[0] === "\\$") result += "$";
    else if (match[1]) result += required(match[1]);
    else if (match[0] === "$(")
      throw new BadValue(
        "has a `$(`, but an INI cfg runs no commands",
        "Write the cfg as shell, or put the value in single quotes",
      );
    else {
      const end = closingBrace(text, token.lastIndex);
      result += braced(text.slice(token.lastIndex, end));
      token.lastIndex = end + 1;
    }
    if (result.length > MAX_VALUE_LENGTH)
      throw new BadValue(`expands to over ${formatSize(MAX_VALUE_LENGTH)}`, "Pass so much text in a file");
  }
  return result + text.slice(done);
}
