// What a job finds in its environment.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bundled, installRoot } from "../install.ts";
import { homeFolder } from "../os/folders.ts";
import { DEFAULT_PATH, type Env } from "../os/spawn.ts";

export const TOOLS = join(installRoot, "dist", "job-tools");

/** The variables that bgproc gives its jobs. An empty setting counts as unset. */
export function bgprocVariables(env: Env) {
  const temp = env.TMPDIR || "/tmp";
  const cache = env.XDG_CACHE_HOME || join(homeFolder(), ".cache");
  return {
    TEMP_DIR: temp,
    CACHE_DIR: cache,
    LOCKFILE: env.BGPROC_LOCKFILE || join(temp, "bgproc.lock"),
    LOGFILE: env.BGPROC_LOGFILE || join(temp, "bgproc.log"),
    LASTRUNFILE: env.BGPROC_LASTRUNFILE || join(cache, "bgproc.lastrun"),
    SLEEP_TIME: env.BGPROC_SLEEPTIME || "60",
    DATE_FMT: env.BGPROC_DATE_FMT || "+%s",
  };
}

/** Spelt as bash exports them. */
function exportedFunctions(): Env {
  const source = readFileSync(join(TOOLS, "functions.bash"), "utf8");
  const found = source.matchAll(/^([\w-]+)(\(\) \{$.*?^\})/gms);
  return Object.fromEntries(Array.from(found, ([, name, body]) => [`BASH_FUNC_${name}%%`, body]));
}

export const withTools = (env: Env, toolFolder: string): Env => ({
  ...bgprocVariables(env),
  ...env,
  ...exportedFunctions(),
  PATH: `${TOOLS}:${env.PATH ?? DEFAULT_PATH}`,
  CTL_TOOLS: toolFolder,
  CTL_TOOLS_NODE: process.execPath,
  CTL_TOOLS_MAIN: bundled("ctl"),
});

const SPEAKS_UP = /^(EVRY_DEBUG|EVRY_JSON|BASH_ENV|SHELLOPTS|POSIXLY_CORRECT|BASH_FUNC_(set|exit|export)%%)$/;

/** With these set, even a file whose gates are all shut may do or print something. */
export const defeatsProof = (env: Env) => Object.keys(env).some((name) => SPEAKS_UP.test(name));
