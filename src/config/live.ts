import { basename, dirname, join } from "node:path";
import { asProblem } from "../errors.ts";
import { fingerprint, realPath, statOf } from "../os/files.ts";
import { isOpenForWriting } from "../os/lock.ts";
import type { Env } from "../os/spawn.ts";
import type { App, Config } from "./config.ts";
import { loadConfig } from "./load.ts";

/** Hot reload: the last good cfg, and what is wrong with the file if it no longer says that. */
export class LiveConfig {
  current: Config;
  error: string | null = null;
  #seen: string;
  readonly #reload: () => Config;
  readonly #onChange: (live: LiveConfig) => void;

  constructor(app: App, caller: Env, first: Config, onChange: (live: LiveConfig) => void = () => {}) {
    this.current = first;
    this.#reload = () => loadConfig(app, caller, first);
    this.#onChange = onChange;
    this.#seen = first.fingerprint;
  }

  #fingerprints = () => this.current.watched.map(fingerprint).join();

  #summary = () => JSON.stringify([{ ...this.current, fingerprint: null }, this.error]);

  /** Rereads the cfg if a file of it has changed. `anew` also sources an unchanged shell cfg again. */
  refresh({ anew = false } = {}): Config {
    const seen = this.#fingerprints();
    // A broken cfg may be waiting for a file that it names.
    const due = seen !== this.#seen || (anew && (this.current.sourced || this.error !== null));
    if (!due || this.current.watched.length === 0) return this.current;
    const before = this.#summary();
    try {
      // The first half of a file can be a valid cfg, so wait until its writer has closed it.
      if (this.current.watched.some((path) => statOf(path) && isOpenForWriting(path))) return this.current;
      this.#apply(this.#reload());
    } catch (error) {
      this.error = asProblem(error).message;
    }
    this.#seen = seen;
    if (this.#summary() !== before) this.#onChange(this);
    return this.current;
  }

  #apply(next: Config): void {
    const { kind, selfLocking, asWritten, file } = this.current;
    const needsBounce = (what: string) =>
      `${file}: the new \`${what}\` is not in use yet. Bounce the app with -b.`;
    if (next.kind !== kind || next.selfLocking !== selfLocking) {
      this.error = needsBounce(next.kind !== kind ? "kind" : next.selfLocking ? "execfile" : "command");
      return;
    }
    const moved = (["lockfile", "cwd"] as const).find((key) => next.asWritten[key] !== asWritten[key]);
    this.error = moved ? needsBounce(moved) : null;
    this.current = withPlaces({ ...next, asWritten }, this.current);
  }
}

const withPlaces = (config: Config, { cwd, lockfile }: Pick<Config, "cwd" | "lockfile">): Config => ({
  ...config,
  cwd,
  lockfile,
  env: { ...config.env, LOCKFILE: lockfile, PWD: cwd },
});

/** Resolves `cwd` and the lockfile for good, so that repointing a symlink disturbs no running loop. */
export function pinPlaces(config: Config): Config {
  const lockfile = join(realPath(dirname(config.lockfile)), basename(config.lockfile));
  return withPlaces(config, { cwd: realPath(config.cwd), lockfile });
}
