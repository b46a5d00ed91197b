// The `# ctl: cron="0 2 * * *" tz=Europe/Paris timeout=1h attempts=3` comments of a job file.
import { cronExpression, timeZone } from "../config/cron.ts";
import type { Settings } from "../config/keys.ts";
import { closest } from "../config/suggest.ts";
import { splitLines } from "../config/text-file.ts";
import { BadValue, integer, positiveDuration, readValue } from "../config/values.ts";
import { UsageProblem } from "../errors.ts";

const KEYS = {
  cron: { read: cronExpression },
  tz: { read: timeZone },
  timeout: { read: positiveDuration },
  attempts: { read: integer(1, 100) },
};

export type Header = Partial<Settings<typeof KEYS>>;

const OPENING = /^\s*#+\s*ctl\s*:/i;
/** A bare value runs to the next key, so `cron=0 2 * * *` and `timeout=1 hour` need no quotes. */
const KEY = /(?<=^|[\s,;])([a-z_]+)\s*=/i;

function* pairsIn(text: string, where: string): Generator<[key: string, value: string]> {
  const [lead, ...rest] = text.replace(/\s+/g, " ").replace(/ #.*/, "").split(KEY);
  readValue(where, lead!.trim(), () => {
    if (lead!.trim()) throw new BadValue("is not a setting", 'Write `key=value`, as in `cron="0 2 * * *"`');
  });
  for (let index = 0; index < rest.length; index += 2) {
    const value = rest[index + 1]!.trim().replace(/ ?[,;]$/, "");
    yield [rest[index]!.toLowerCase(), value.replace(/^(["'])(.*)\1$/, "$2").trim()];
  }
}

/** Throws a `UsageProblem` that names the line. */
export function readHeader(path: string, source: string): Header {
  const header: Record<string, unknown> = {};
  if (!/ctl\s*:/i.test(source)) return header;
  let zoneAt = "";
  for (const [index, line] of splitLines(source).entries()) {
    if (!OPENING.test(line)) continue;
    const where = `${path}:${index + 1}`;
    for (const [key, value] of pairsIn(line.replace(OPENING, ""), where)) {
      header[key] = readValue(where, `${key}=${value}`, () => {
        if (Object.hasOwn(header, key)) throw new BadValue(`sets \`${key}\` again`, "Keep one of the two");
        if (Object.hasOwn(KEYS, key)) return KEYS[key as keyof typeof KEYS].read(value);
        const meant = closest(key, Object.keys(KEYS));
        throw new BadValue("is not a setting of a job", `Write ${meant ?? Object.keys(KEYS).join(", ")}`);
      });
      if (key === "tz") zoneAt = where;
    }
  }
  if (header.tz && !header.cron)
    throw new UsageProblem(zoneAt, "`tz` means nothing without `cron`", "Add `cron`, or remove `tz`");
  return header;
}
