import { createRequire } from "node:module";
import type * as Croner from "croner";
import { reasonOf } from "../errors.ts";
import { BadValue } from "./values.ts";

export interface Cron {
  cron: string;
  tz?: string | undefined;
}

// Loaded only by apps that have a schedule.
const croner = () => createRequire(import.meta.url)("croner") as typeof Croner;

/** The first time after `after` that the schedule names, in epoch milliseconds. */
export function nextOccurrence({ cron, tz }: Cron, after: number): number | undefined {
  return new (croner().Cron)(cron, tz ? { timezone: tz } : {}).nextRun(new Date(after))?.getTime();
}

export function cronExpression(text: string): string {
  const fix = "Write five fields, such as `0 2 * * *` for 02:00 each day";
  let next: number | undefined;
  try {
    next = nextOccurrence({ cron: text }, Date.now());
  } catch (error) {
    throw new BadValue(`is not a schedule (${reasonOf(error).replace(/^CronPattern: |\.$/g, "")})`, fix);
  }
  if (next === undefined) throw new BadValue("can never fire", "Name a day that exists");
  return text;
}

export function timeZone(text: string): string {
  try {
    return Temporal.Now.zonedDateTimeISO(text).timeZoneId;
  } catch {
    throw new BadValue("is not a time zone", "Write one such as `Europe/Paris` or `UTC`");
  }
}
