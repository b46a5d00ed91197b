import { UsageProblem } from "../errors.ts";
import { unquote } from "./entry.ts";
import { readTextFile, splitLines } from "./text-file.ts";
import { readValue } from "./values.ts";

const CLOSED = /^(?:'[^']*'|"(?:[^"\\]|\\.)*")/s;

/**
 * Reads `NAME=value` lines. Nothing is expanded, so a `$` in a password is safe, and so is a `#`,
 * which util.parseEnv would cut at. No error shows a value.
 */
export function readEnvFile(file: string): Record<string, string> {
  const variables = new Map<string, string>();
  const lines = splitLines(readTextFile(file));
  for (let index = 0; index < lines.length; index++) {
    const where = `${file}:${index + 1}`;
    const line = lines[index]!.trimStart();
    if (!line || /^[#;]/.test(line)) continue;
    const [, name, first] = /^(?:export\s+)?([A-Za-z_][\w.-]*)\s*=\s*(.*)$/s.exec(line) ?? [];
    if (!name)
      throw new UsageProblem(
        where,
        "this line is not `NAME=value`",
        "Begin a comment with `#`, and quote a value that spans lines",
      );
    let raw = first!;
    for (
      let added = raw;
      /^["']/.test(raw) && !(added.includes(raw[0]!) && CLOSED.test(raw));
      raw += `\n${added}`
    ) {
      if (++index === lines.length)
        throw new UsageProblem(where, `the quote that opens \`${name}\` is never closed`, "Close it");
      added = lines[index]!;
    }
    const { text, quote } = readValue(where, name, () => unquote(raw.trim(), "#"));
    if (!quote && /^["']/.test(raw)) {
      throw new UsageProblem(
        where,
        `\`${name}\` goes on after its closing quote`,
        "Put the whole value in one pair of quotes",
      );
    }
    variables.set(name, text);
  }
  return Object.fromEntries(variables);
}
