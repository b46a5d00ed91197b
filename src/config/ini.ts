import { parse } from "ini";
import { UsageProblem } from "../errors.ts";
import type { Entry } from "./entry.ts";
import { splitLines } from "./text-file.ts";

/** `ini` names the section or key of a line. Values bypass it, as it cuts them at `;` and retypes them. */
const nameIn = (line: string) =>
  Object.keys(parse(line.replaceAll(".", "\0"), { bracketedArray: false }))[0]?.replaceAll("\0", ".") ?? "";

function notASetting(line: string): [wrong: string, fix: string] {
  if (line.startsWith("["))
    return ["this is not a section header", "Write it as `[name]`, alone on its line"];
  if (/^export\s/.test(line))
    return [
      "`export` is shell, but this cfg is INI",
      "Drop `export`, or begin the file with `#!/bin/bash` and write it all as shell",
    ];
  const colon = /^([\w-]+)\s*:/.exec(line);
  if (colon) return [`\`${colon[1]}\` is followed by \`:\``, `Write \`${colon[1]} = ...\``];
  return ["this line is not `key = value`", "Keep each setting on one line, and begin a comment with `#`"];
}

/** The entries that are ctl's: those at the top, and under `[ctl]`, `[APP]` and `[env]`. `[APP]`'s come last. */
export function readIni(file: string, content: string, app: string): Entry[] {
  const sections = new Map(
    ["", "ctl", "env", app.toLowerCase()].map((name) => [name, new Map<string, Entry>()]),
  );
  sections.set("ctl", sections.get("")!);
  let section = "";
  splitLines(content).forEach((untrimmed, index) => {
    const line = untrimmed.trim();
    if (!line || /^[#;]/.test(line)) return;
    const header = /^(\[[^\]]*\])\s*(?:[#;].*)?$/s.exec(line);
    if (header) {
      section = nameIn(header[1]!).toLowerCase();
      return;
    }
    const entries = sections.get(section);
    if (!entries) return;

    const where = `${file}:${index + 1}`;
    const equals = line.indexOf("=");
    const name = /^["']?[\w.-]+["']?\s*=/.test(line) ? nameIn(line.slice(0, equals + 1)) : "";
    if (!name) throw new UsageProblem(where, ...notASetting(line));
    const entry = { name, raw: line.slice(equals + 1).trim(), line: index + 1, inEnv: section === "env" };
    const identity = entry.inEnv || name === name.toUpperCase() ? name : name.toLowerCase();
    const earlier = entries.get(identity);
    if (earlier && earlier.raw !== entry.raw) {
      throw new UsageProblem(
        where,
        `\`${name}\` is already set on line ${earlier.line}`,
        "Remove one of the two",
      );
    }
    entries.set(identity, entry);
  });
  return [...new Set(sections.values())].flatMap((entries) => [...entries.values()]);
}
