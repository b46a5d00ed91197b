// A run's environment and settings: the options beat the profile, which beats the caller.
import { resolve } from "node:path";
import { sourceFile } from "../config/sourced.ts";
import { readTextFile } from "../config/text-file.ts";
import * as values from "../config/values.ts";
import { statOf } from "../os/files.ts";
import type { Env } from "../os/spawn.ts";
import type { Options } from "./options.ts";
import { Refusal } from "./refusal.ts";

const text = (value: string) => value || undefined;
const folder = (value: string, cwd: string) => (value ? resolve(cwd, value) : undefined);
const flag = (value: string) => !/^(false|0|no|off|)$/i.test(value);
const whole = (fallback: number) => (value: string) =>
  value ? values.integer(-1_000_000_000, 1_000_000_000)(value) : fallback;

function jobName(value: string): string | undefined {
  if (!/[/\p{Cc}]/u.test(value)) return text(value);
  throw new values.BadValue("cannot name a file", "Take out any slash");
}

/** By pyrunner's config keys. A reader is given "" for what is not set, but the two mail switches "true". */
const READERS = {
  app_name: jobName,
  app_version: (value: string) => value || "0.0.0",
  app_root_dir: folder,
  config_dir: folder,
  temp_dir: folder,
  root_log_dir: folder,
  log_dir: folder,
  worker_dir: folder,
  log_retention: whole(30),
  email: text,
  email_on_success: flag,
  email_on_fail: flag,
  max_procs: whole(-1),
  tickrate: whole(1),
  time_between_tasks: (value: string) => values.duration(value || "0") / 1000,
  service_exec_interval: whole(1),
  save_interval: whole(10),
  nozip: flag,
  dump_logs: flag,
  silent: flag,
  debug: flag,
  dryrun: flag,
  as_service: flag,
  test_mode: flag,
};

export type SettingName = keyof typeof READERS;
export type Settings = { [Name in SettingName]: ReturnType<(typeof READERS)[Name]> };

export function readSettings(where: string, options: Options, env: Env, cwd: string): Settings {
  const read = (name: SettingName) => {
    const variable = `APP_${name.replace(/^app_/, "").toUpperCase()}`;
    const isSwitch = name.startsWith("email_on_");
    const renamed = isSwitch ? env[variable.replace("EMAIL", "NOTIFY")] : undefined;
    const value = (options[name] ?? renamed ?? env[variable] ?? (isSwitch ? "true" : "")).trim();
    const shown = name in options ? `--${name.replaceAll("_", "-")} ${value}` : `${variable}=${value}`;
    return values.readValue(where, shown, () => READERS[name](value, cwd));
  };
  const settings = Object.fromEntries(
    Object.keys(READERS).map((name) => [name, read(name as SettingName)]),
  ) as Settings;
  if (!settings.as_service && options.service_exec_interval === undefined) return settings;
  throw new Refusal(
    where,
    "ctl has no --as-service or --service-exec-interval",
    "To repeat a batch, give its cfg a `cron` line and start it with -s",
  );
}

/** The variables that a profile exports. */
export function sourceProfile(file: string, env: Env, cwd: string): Record<string, string> {
  if (!statOf(file)) throw new Refusal(file, "this profile does not exist", "Correct the path", "system");
  const content = readTextFile(file);
  const exported = sourceFile({
    file,
    content,
    env,
    cwd,
    shell: ["bash"],
    allVariables: false,
    checkStatus: true,
  });
  return Object.fromEntries(
    Object.entries(exported).map(([name, value]) => [
      name,
      name.startsWith("APP_") ? value.trimEnd() : value,
    ]),
  );
}
