import { realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { ifExists, UsageProblem } from "../errors.ts";
import { fingerprint } from "../os/files.ts";
import type { Env } from "../os/spawn.ts";
import type { App, Config } from "./config.ts";
import { datedLogPattern } from "./dated-log.ts";
import { isShell, KEY_VARIABLES } from "./dialect.ts";
import type { Entry } from "./entry.ts";
import { readIni } from "./ini.ts";
import { resolveConfig } from "./resolve.ts";
import { sourceFile } from "./sourced.ts";
import { readTextFile, splitLines } from "./text-file.ts";

/** What describes the caller, when the caller is itself an app of ctl's. */
const NEVER_INHERITED = ["LOGFILE", "LOCKFILE", "CTL_MARK", "CTL_APP", "CTL_JOB", "CTL_EXIT", "CTL_REASON"];

function environmentFor(app: App, caller: Env): Env {
  const kept = Object.entries(caller).filter(([name]) => !NEVER_INHERITED.includes(name));
  return { ...Object.fromEntries(kept), APPNAME: app.name };
}

function sourceEntries(file: string, content: string, base: Env, cwd: string): Entry[] {
  const lineOf = new Map(
    splitLines(content).flatMap((text, index) =>
      (text.match(/\b\w+(?==)/g) ?? []).map((name) => [name, index + 1]),
    ),
  );
  const env = { ...base, ...Object.fromEntries(Object.keys(KEY_VARIABLES).map((name) => [name, undefined])) };
  const variables = sourceFile({ file, content, env, cwd, allVariables: true });
  return Object.entries(variables).map(([name, raw]) => ({
    name,
    raw,
    line: lineOf.get(name),
    inEnv: false,
  }));
}

/** Where a cfg's path leads now. A link to a shared file keeps its own folder. */
function locateCfg(cfg: string): Pick<Config, "file" | "folder"> | undefined {
  return ifExists(() => ({ file: realpathSync.native(cfg), folder: realpathSync.native(dirname(cfg)) }));
}

/** Reads an app's cfg, or throws a `UsageProblem`. A running loop passes the `place` that it started from. */
export function loadConfig(app: App, caller: Env = process.env, place = locateCfg(app.cfg)): Config {
  if (!place) throw new UsageProblem(app.cfg, "this cfg does not exist", "Put it back, or name another app");
  const { file, folder } = place;
  const seen = fingerprint(file);
  const content = readTextFile(file);
  const base = environmentFor(app, caller);
  const sourced = isShell(content);
  const entries = sourced ? sourceEntries(file, content, base, folder) : readIni(app.cfg, content, app.name);
  const config = { ...resolveConfig({ app, file, folder, entries, sourced, base }), fingerprint: seen };
  if (!sourced) return config;
  if (config.selfLocking && content.includes("\r")) {
    const wrong = `this has Windows (CRLF) line ends, which its script would misread when it sources it`;
    throw new UsageProblem(app.cfg, wrong, `Save ${basename(file)} with LF line ends`);
  }
  return { ...config, logPattern: datedLogPattern(config.logfile, content) };
}

/** The cfg of a linked command, such as `bgproc`, that has no file. Values are taken as they stand. */
export function configFromSettings(app: App, settings: Record<string, string>, folder: string): Config {
  const entries = Object.entries(settings).map(([name, raw]) => ({
    name,
    raw,
    line: undefined,
    inEnv: false,
  }));
  const base = environmentFor(app, process.env);
  const config = resolveConfig({ app, file: app.cfg, folder, entries, sourced: true, base });
  return { ...config, watched: [], sourced: false };
}
