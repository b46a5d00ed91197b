// What the two dialects and the env file have in common: a named value on a line.
import { BadValue } from "./values.ts";

export interface Entry {
  name: string;
  /** As written in INI; as the shell left it in a sourced cfg. */
  raw: string;
  line: number | undefined;
  /** Under `[env]`, where any name is a variable. */
  inEnv: boolean;
}

export const isAllCapitals = (name: string) => /^[A-Z_][A-Z\d_]*$/.test(name);

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\" };
const QUOTED = /^(?:'([^']*)'|"((?:[^"\\]|\\.)*)")\s*(?:[#;].*)?$/s;

/** A value less its quotes and trailing comment. `markers` are the characters that begin a comment. */
export function unquote(raw: string, markers: "#" | "#;"): { text: string; quote: "'" | '"' | undefined } {
  const [, single, double] = QUOTED.exec(raw) ?? [];
  if (single !== undefined) return { text: single, quote: "'" };
  if (double !== undefined)
    return { text: double.replace(/\\(.)/gs, (all, char) => ESCAPES[char] ?? all), quote: '"' };
  const comment = new RegExp(`(?:^|\\s)[${markers}]+(?:\\s|$)|\\s[${markers}]`).exec(raw);
  if (!comment) return { text: raw, quote: undefined };
  const text = raw.slice(0, comment.index).trimEnd();
  // `8080 #web` is plainly a comment. `open #sesame` may as well be a password.
  const spaced = /\s$/.test(comment[0]) || comment.index + comment[0].length === raw.length;
  if (spaced || /^(\d[\d.]*\s?[a-z]{0,7}|true|false|yes|no|on|off)$/i.test(text))
    return { text, quote: undefined };
  const marker = comment[0].trim();
  throw new BadValue(
    `has a \`${marker}\` that may or may not begin a comment`,
    `Quote the value, or put a space after the \`${marker}\``,
  );
}
