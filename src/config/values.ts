// Readers that turn one setting's text into its value. Command-line options use them too.
import { resolve } from "node:path";
import { UsageProblem } from "../errors.ts";
import { parseDuration } from "./duration.ts";

/** Thrown by a reader, which does not know where its text came from. `readValue` adds that. */
export class BadValue extends Error {
  readonly fix: string;

  /** `wrong` follows the quoted setting: "`interval = soon` is not a duration". */
  constructor(wrong: string, fix: string) {
    super(wrong);
    this.fix = fix;
  }
}

/** Runs `read`, and reports a bad value as "where: `shown` is wrong. Fix." */
export function readValue<T>(where: string, shown: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    throw new UsageProblem(where, `\`${clip(shown)}\` ${error.message}`, error.fix);
  }
}

export const clip = (text: string, width = 80) =>
  text.length > width ? `${text.slice(0, width - 3)}...` : text;

/** `1 job`, `2 jobs`. */
export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const text = (value: string) => value;

export function path(value: string, folder: string): string {
  const whole = resolve(folder, value);
  const fits = (part: string, bytes: number) => Buffer.byteLength(part) <= bytes;
  if (fits(whole, 4095) && whole.split("/").every((name) => fits(name, 255))) return whole;
  throw new BadValue("is too long for a path", "Keep each name within 255 bytes");
}

export function duration(value: string): number {
  const ms = parseDuration(value);
  if (ms === undefined)
    throw new BadValue("is not a duration", "Write one such as `500ms`, `30s` or `2 hours`");
  return ms;
}

export function positiveDuration(value: string): number {
  const ms = duration(value);
  if (ms === 0) throw new BadValue("must be longer than nothing", "Write one such as `30s`, or leave it out");
  return ms;
}

export const integer = (least: number, most: number) => (value: string) => {
  const number = /^[+-]?\d+$/.test(value.trim()) ? Number(value) : Number.NaN;
  if (number >= least && number <= most) return number;
  throw new BadValue("is not a whole number in range", `Write one from ${least} to ${most}`);
};

export function size(value: string): number {
  const [, count, prefix = ""] = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])i?)?b?$/i.exec(value) ?? [];
  const bytes = Math.round(Number(count) * 1024 ** (prefix ? "kmgt".indexOf(prefix.toLowerCase()) + 1 : 0));
  if (bytes >= 1 && Number.isSafeInteger(bytes)) return bytes;
  throw new BadValue("is not a size", "Write one such as `500KB`, `50MB` or `2GB`");
}

export function formatSize(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))}${["B", "KB", "MB", "GB", "TB"][power]}`;
}

export function yesOrNo(value: string): boolean {
  if (/^(yes|y|true|on|1)$/i.test(value)) return true;
  if (/^(no|n|false|off|0)$/i.test(value)) return false;
  throw new BadValue("is neither yes nor no", "Write `yes` or `no`");
}

export const oneOf =
  <const T extends string>(...choices: T[]) =>
  (value: string): T => {
    const choice = choices.find((each) => each === value.toLowerCase().replaceAll("_", "-"));
    if (choice) return choice;
    throw new BadValue(
      "is not one of the choices",
      `Write one of ${choices.map((each) => `\`${each}\``).join(", ")}`,
    );
  };

const STOP_SIGNALS = {
  HUP: 1,
  INT: 2,
  QUIT: 3,
  ABRT: 6,
  KILL: 9,
  ALRM: 14,
  TERM: 15,
  USR1: 0,
  USR2: 0,
  WINCH: 0,
};

export function signalName(value: string): NodeJS.Signals {
  const typed = value.toUpperCase().replace(/^SIG/, "");
  const name = Object.entries(STOP_SIGNALS).find(
    ([each, number]) => typed === each || (number && typed === `${number}`),
  )?.[0];
  if (name) return `SIG${name}` as NodeJS.Signals;
  throw new BadValue(
    "is not a signal that can stop an app",
    `Write one of ${Object.keys(STOP_SIGNALS).join(", ")}`,
  );
}

/** Words parted by commas or spaces. Quotes keep a word with either in it whole. */
export const words = (value: string) =>
  Array.from(value.matchAll(/"([^"]*)"|'([^']*)'|[^\s,]+/g), (match) => match[1] ?? match[2] ?? match[0]);
