import { join } from "node:path";
import { UsageProblem } from "../../errors.ts";
import { statOf } from "../../os/files.ts";
import { readEnvFile } from "../env-file.ts";
import { durationKey, type Keys, positiveDurationKey, type Settings, type Source } from "../keys.ts";
import * as values from "../values.ts";

export const MAX_ATTEMPTS = 1_000_000;
export const MAX_DAYS = 100_000;

/** Takes in what was only meant as a URL, so that its password never becomes part of a file's name. */
export const isServer = (database: string) => /:\/\/|^postgres(ql)?:|password\s*=/i.test(database);

export const keys = {
  database: { read: (text: string, folder: string) => (isServer(text) ? text : values.path(text, folder)) },
  parallel: { read: values.integer(1, 1000), fallback: "1" },
  handlers: { read: values.path, fallback: "handlers" },
  autostart: { read: values.yesOrNo, fallback: "no" },
  idle_exit: positiveDurationKey,
  retry_delay: { ...durationKey, fallback: "1s" },
  retry_delay_max: { ...durationKey, fallback: "1h" },
} satisfies Keys;

/** No error shows the URL: where it is malformed, nothing tells which part is the password. */
function checkedUrl(text: string, { env, problem }: Source): string {
  const url = /\s/.test(text) ? null : URL.parse(text);
  if (!url || !/^postgres(ql)?:\/\//.test(url.href) || url.hash || url.pathname.includes("@")) {
    throw problem(
      "database",
      "`database` is neither a file nor a well-formed PostgreSQL URL",
      "Write postgres://USER:PASSWORD@HOST/NAME, with any space, `#`, `/` or `?` in the password percent-encoded",
    );
  }
  // The driver looks only at ctl's own environment, and not at the app's.
  if (!url.password && env.PGPASSWORD) url.searchParams.set("password", env.PGPASSWORD);
  return url.href;
}

/** The cfg and its `env_file` beat a `.env` beside the cfg, which beats the caller. An empty value sets nothing. */
function jobsSettings({ folder, variables, env, problem, watch }: Source) {
  const dotEnvFile = join(folder, ".env");
  watch(dotEnvFile);
  const dotEnv = statOf(dotEnvFile)?.isFile() ? readEnvFile(dotEnvFile) : {};
  function setting<T>(name: string, read: (text: string) => T): T | undefined {
    const source = [variables, dotEnv, env].find((each) => each[name]?.trim());
    const text = source?.[name]!.trim();
    try {
      return text === undefined ? undefined : read(text);
    } catch (error) {
      if (!(error instanceof values.BadValue)) throw error;
      const wrong = `\`${name}=${text}\` ${error.message}`;
      if (source === variables) throw problem(name, wrong, error.fix);
      throw new UsageProblem(source === dotEnv ? dotEnvFile : "the environment", wrong, error.fix);
    }
  }
  return {
    enabled: setting("JOBS_ENABLED", values.yesOrNo) ?? true,
    sleep: setting("JOBS_WORKER_SLEEP", values.duration) ?? 5000,
    /** Undefined leaves it to the worker. */
    maxAttempts: setting("JOBS_MAX_ATTEMPTS", values.integer(1, MAX_ATTEMPTS)),
    cleanupDays: setting("JOBS_CLEANUP_DAYS", values.integer(0, MAX_DAYS)) ?? 7,
  };
}

export function complete(settings: Settings<typeof keys>, source: Source) {
  const { database = join(source.stateDir, "queue.db") } = settings;
  return {
    database: isServer(database) ? checkedUrl(database, source) : database,
    jobs: jobsSettings(source),
  };
}
