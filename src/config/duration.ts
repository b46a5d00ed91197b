/** Milliseconds for each spelling of each unit. Every spelling may also take an `s`. */
export type Units = ReadonlyMap<string, number>;

export const unitTable = (rows: Record<string, number>): Units =>
  new Map(Object.entries(rows).flatMap(([names, ms]) => names.split(" ").map((name) => [name, ms] as const)));

const TERM = / *(\d[\d_]*(?:\.\d+)?) *([a-z]+) *(?:,(?= *\d))?/y;

/** The sum of terms such as `1h30m` or `2 days, 4 hours`, in milliseconds. Undefined if it is anything else. */
export function sumTerms(text: string, units: Units): number | undefined {
  let total = 0;
  TERM.lastIndex = 0;
  do {
    const [, count, unit] = TERM.exec(text) ?? [];
    const ms = unit && (units.get(unit) ?? units.get(unit.replace(/s$/, "")));
    if (!ms) return undefined;
    total += Number(count!.replaceAll("_", "")) * ms;
  } while (TERM.lastIndex < text.length);
  return total <= Number.MAX_SAFE_INTEGER ? Math.round(total) : undefined;
}

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const CFG_UNITS = unitTable({
  "ms msec millisecond": 1,
  "s sec second": SECOND,
  "m min minute": MINUTE,
  "h hr hour": HOUR,
  "d day": DAY,
  "w wk week": 7 * DAY,
});

/** A duration as the cfg and ctl's options write it: any letter case, and a bare number is seconds. */
export function parseDuration(text: string): number | undefined {
  const tidy = text.trim().toLowerCase().replace(/\s+/g, " ").replace(/^\./, "0.");
  return sumTerms(/^[\d.]+$/.test(tidy) ? `${tidy}s` : tidy, CFG_UNITS);
}

/** The largest `parts` units, such as `1h30m` or `2.5s`. The cfg reads the result back. */
export function formatDuration(ms: number, parts = 2): string {
  if (parts === 2 && ms >= SECOND && ms < MINUTE) return `${Number((ms / SECOND).toFixed(1))}s`;
  let left = Math.max(0, Math.round(ms));
  const terms = Object.entries({ d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 }).map(([unit, size]) => {
    const count = Math.floor(left / size);
    left %= size;
    return count ? `${count}${unit}` : "";
  });
  const first = terms.findIndex(Boolean);
  return first === -1 ? "0s" : terms.slice(first, first + parts).join("");
}
