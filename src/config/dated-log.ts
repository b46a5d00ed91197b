const digits = (count: number) => "[0-9]".repeat(count);

/** What each of date(1)'s conversions gives, as a glob. Any other gives `*`. */
const CONVERSIONS: Record<string, string> = {
  ...Object.fromEntries([..."CdgHImMSUVWy"].map((letter) => [letter, digits(2)])),
  ...Object.fromEntries([..."abh"].map((letter) => [letter, "[A-Za-z]".repeat(3)])),
  Y: digits(4),
  G: digits(4),
  j: digits(3),
  u: digits(1),
  w: digits(1),
  s: digits(10),
  F: `${digits(4)}-${digits(2)}-${digits(2)}`,
  R: `${digits(2)}:${digits(2)}`,
  T: `${digits(2)}:${digits(2)}:${digits(2)}`,
};

const literal = (text: string) => text.replace(/[*?[{}()!+@]/g, "[$&]");
const DATE_CALL = /\bdate\b[^`)\n+]*?(?:\+"([^"]+)"|\+'([^']+)'|"\+([^"]+)"|'\+([^']+)'|\+([^\s`)"']+))/g;

/** A glob for every name that `logfile` takes over time, if a `date +FORMAT` in the cfg gave part of it. */
export function datedLogPattern(logfile: string, content: string): string | undefined {
  const spans: { start: number; end: number; glob: string }[] = [];
  const formats = Array.from(content.matchAll(DATE_CALL), (call) => call.slice(1).find(Boolean)!);
  for (const format of formats.toSorted((a, b) => b.length - a.length)) {
    const parts = format.split(/(%[-_0^]?.)/).map((part) => ({
      part,
      glob: part.startsWith("%") ? (CONVERSIONS[part.slice(1)] ?? "*") : undefined,
    }));
    const regex = parts
      .map(({ part, glob }) => glob?.replace("*", "[A-Za-z0-9 ]+") ?? RegExp.escape(part))
      .join("");
    const found = [...logfile.matchAll(new RegExp(`${regex}(?!\\d)`, "g"))]
      .map((match) => ({ start: match.index, end: match.index + match[0].length }))
      .findLast(({ start, end }) => spans.every((span) => end <= span.start || start >= span.end));
    if (found) spans.push({ ...found, glob: parts.map(({ part, glob }) => glob ?? literal(part)).join("") });
  }
  if (spans.length === 0) return undefined;
  let pattern = "";
  let done = 0;
  for (const { start, end, glob } of spans.toSorted((a, b) => a.start - b.start)) {
    pattern += literal(logfile.slice(done, start)) + glob;
    done = end;
  }
  return pattern + literal(logfile.slice(done));
}
