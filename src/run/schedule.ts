import { join } from "node:path";
import { nextOccurrence } from "../config/cron.ts";
import { HOUR } from "../config/duration.ts";
import { readVersioned, replaceFile } from "../os/files.ts";
import type { Alarm } from "../os/wait.ts";

/** Timers stand still in suspend and ignore a clock that is set, so the wall clock is looked at this often. */
const CLOCK_CHECK_MS = 1000;
/** A clock set back by less must not repeat a run. One set back by more was wrong, and is believed now. */
const CLOCK_CORRECTION_MS = 3 * HOUR;

export interface Timing {
  cron?: string | undefined;
  tz?: string | undefined;
  interval?: number | undefined;
}

/** The time of a last run, or the present if the clock has been set back past it. */
export const believable = (last: number, { cron }: Timing) =>
  last - Date.now() > (cron ? CLOCK_CORRECTION_MS : 0) ? Date.now() : last;

/**
 * Gives the function that says when the run after `last` is due, in epoch milliseconds.
 * A time in the past means that runs were missed: run once, and take the present as the next `last`.
 */
export function dueAfter(last: number): (timing: Timing) => number {
  let from = last;
  let known: { key: string; due: number } | undefined;
  return ({ cron, tz, interval = 0 }) => {
    from = believable(from, { cron });
    if (!cron) return from + interval;
    const key = `${cron} ${tz} ${from}`;
    if (known?.key !== key) known = { key, due: nextOccurrence({ cron, tz }, from) ?? Infinity };
    return known.due;
  };
}

/** Waits until the wall clock reaches `due()`, which is asked again at each ring. False if aborted first. */
export async function waitUntil(due: () => number, alarm: Alarm, signal: AbortSignal): Promise<boolean> {
  while (!signal.aborted) {
    const left = due() - Date.now();
    if (left <= 0) return true;
    await alarm.wait(Math.min(left, CLOCK_CHECK_MS), signal);
  }
  return false;
}

const LAST_DATE = 8.64e15;

/** A time as text. One too far off for a date gives the last that there is. */
export const isoTime = (at: number) => new Date(Math.min(at, LAST_DATE)).toISOString();

const stampPath = (stateDir: string) => join(stateDir, "schedule.json");

/** Records that an app's scheduled run has finished. One that was cut short is not recorded, so it runs again. */
export function recordScheduledRun(stateDir: string, at = Date.now()): number {
  replaceFile(stampPath(stateDir), JSON.stringify({ version: 1, at }), { durable: true });
  return at;
}

/** When an app's scheduled run last finished. The first time, its schedule begins now. */
export const lastScheduledRun = (stateDir: string) =>
  readVersioned<{ version: 1; at: number }>(stampPath(stateDir), 1)?.at ?? recordScheduledRun(stateDir);
