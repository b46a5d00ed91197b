// What a cfg key is, and the keys that every kind has. Each kind's own are in kinds/.
import type { UsageProblem } from "../errors.ts";
import type { Env } from "../os/spawn.ts";
import { cronExpression, timeZone } from "./cron.ts";
import { formatDuration } from "./duration.ts";
import * as values from "./values.ts";

export interface Key<T = unknown> {
  /** `folder` is the cfg's. Throws `BadValue`. The result is stored as JSON, so it must be plain data. */
  read(text: string, folder: string): T;
  /** The text that stands in when the key is left out. */
  fallback?: string;
  /** True for a value that goes to the shell: it keeps its quotes, `#` and `$`. */
  verbatim?(text: string): boolean;
  /** Never shown, in an error or by `--check`. */
  secret?: boolean;
  /** How `--check` prints the value. */
  show?(value: T): string;
}

export type Keys = Record<string, Key>;

export type Settings<K extends Keys> = {
  [Name in keyof K]: ReturnType<K[Name]["read"]> | (K[Name] extends { fallback: string } ? never : undefined);
};

/** What a kind may look at to check its settings as a whole, and to derive more. */
export interface Source {
  app: string;
  /** The cfg's folder, symlinks resolved. */
  folder: string;
  stateDir: string;
  /** The variables that the cfg and its `env_file` set. */
  variables: Env;
  /** The same, over the caller's environment. */
  env: Env;
  /** An error placed at the line of `key`, or at the file if the key is not there. */
  problem(key: string, wrong: string, fix: string): UsageProblem;
  /** Reloads the cfg when this file changes too. */
  watch(path: string): void;
}

export const commandKey = { read: values.text, verbatim: () => true };
export const durationKey = { read: values.duration, show: (ms: number) => formatDuration(ms, Infinity) };
export const positiveDurationKey = { ...durationKey, read: values.positiveDuration };
export const sizeKey = { read: values.size, show: values.formatSize };
export const scheduleKeys = { cron: { read: cronExpression }, tz: { read: timeZone } };

export function refuseLoneZone(
  { cron, tz }: Settings<typeof scheduleKeys>,
  problem: Source["problem"],
): void {
  if (tz && !cron)
    throw problem("tz", "`tz` means nothing without `cron`", "Add `cron`, or set the app's `TZ` under [env]");
}

export const commonKeys = {
  kind: { read: values.oneOf("service", "jobs", "queue", "batch", "dashboard"), fallback: "service" },
  cwd: { read: values.path, fallback: "." },
  logfile: { read: values.path },
  lockfile: { read: values.path },
  env_file: { read: values.path },
  needs: { read: values.words, fallback: "" },
  timeout: positiveDurationKey,
  stop_signal: { read: values.signalName, fallback: "TERM" },
  stop_timeout: { ...durationKey, fallback: "10s" },
  before_start: commandKey,
  after_stop: commandKey,
  on_failure: commandKey,
  hook_timeout: { ...positiveDurationKey, fallback: "60s" },
  log_max_size: { ...sizeKey, fallback: "50MB" },
  log_keep: { read: values.integer(0, 1000), fallback: "5" },
  log_timestamps: { read: values.yesOrNo, fallback: "no" },
} satisfies Keys;
