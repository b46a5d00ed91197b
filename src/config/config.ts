import type { Env } from "../os/spawn.ts";
import type { commonKeys, Settings } from "./keys.ts";
import * as batch from "./kinds/batch.ts";
import * as dashboard from "./kinds/dashboard.ts";
import * as jobs from "./kinds/jobs.ts";
import * as queue from "./kinds/queue.ts";
import * as service from "./kinds/service.ts";

/** Each kind's `keys`, and its `complete`, which checks them together and returns what it derives. */
export const schemas = { service, jobs, queue, batch, dashboard };

export type KindName = keyof typeof schemas;

/** One app, whether or not it has ever run. */
export interface App {
  name: string;
  /** Absolute, as typed: symlinks are not resolved. */
  cfg: string;
  /** Private to the user. It may not exist yet. */
  stateDir: string;
}

interface Resolved {
  /** The file that was read, symlinks resolved. */
  file: string;
  /** The folder that relative paths start from, symlinks resolved. */
  folder: string;
  logfile: string;
  /** A glob for every name that `logfile` can take, if it holds a date. */
  logPattern: string | undefined;
  lockfile: string;
  /** A loop resolves the symlinks in these two once. This is how it tells that the cfg has changed them. */
  asWritten: { cwd: string; lockfile: string };
  /** The app makes and watches the lockfile itself, and writes its own log. */
  selfLocking: boolean;
  /** The whole environment for children. */
  env: Env;
  /** The names in `env` that the cfg sets, and those that `env_file` does. */
  declared: { cfg: string[]; envFile: string[] };
  /** The files whose change means a reload. */
  watched: string[];
  /** What `file` looked like just before it was read. */
  fingerprint: string;
  /** A sourced cfg can give other values with no edit. */
  sourced: boolean;
}

type Over<Base, Top> = Omit<Base, keyof Top> & Top;

/** A cfg as plain data. Durations are milliseconds, sizes are bytes and paths are absolute. */
export type Config<K extends KindName = KindName> = K extends KindName
  ? Over<
      Over<Settings<typeof commonKeys> & Settings<(typeof schemas)[K]["keys"]>, Resolved & { kind: K }>,
      ReturnType<(typeof schemas)[K]["complete"]>
    >
  : never;
