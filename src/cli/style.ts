// Colour and columns, for people.
import { createRequire } from "node:module";
import type kleur from "kleur";
import { isTerminal } from "./print.ts";

export type Tone = "green" | "yellow" | "red" | "dim" | "bold";

let colours: typeof kleur | null | undefined;

/** Colours text for stdout, if that is a terminal and NO_COLOR is not set. */
export function paint(tone: Tone | undefined, text: string): string {
  // kleur sets up process.stdout as it loads, which a piped command should not pay for.
  if (colours === undefined)
    colours = !process.env.NO_COLOR && isTerminal(1) ? createRequire(import.meta.url)("kleur") : null;
  return tone && colours ? colours[tone](text) : text;
}

export type Cell = string | { text: string; tone: Tone | undefined };

/** Users' text stays text: no newline or escape code in it reaches the terminal. */
// oxlint-disable-next-line no-control-regex
export const oneLine = (text: string) => text.replace(/[\0-\x1f\x7f-\x9f]+/g, " ");

/** Aligned columns under a header, with no newline at the end. */
export function formatTable(header: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const toned = (cell: Cell) =>
    typeof cell === "string"
      ? { text: oneLine(cell), tone: undefined }
      : { ...cell, text: oneLine(cell.text) };
  const lines = [
    header.map((text) => ({ text, tone: "dim" as const })),
    ...rows.map((row) => row.map(toned)),
  ];
  const widths = header.map((_, column) =>
    lines.reduce((widest, line) => Math.max(widest, line[column]?.text.length ?? 0), 0),
  );
  return lines
    .map((line) =>
      line
        .map(({ text, tone }, column) => paint(tone, text) + " ".repeat(widths[column]! - text.length))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
