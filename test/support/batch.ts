import { globSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratch } from "./scratch.ts";

export const PROFILE = `#!/bin/bash
export APP_NAME=night
export APP_ROOT_DIR="$(cd "$(dirname "\${BASH_SOURCE}")/.." && pwd)"
export APP_TEMP_DIR="$APP_ROOT_DIR/temp" APP_WORKER_DIR="$APP_ROOT_DIR/workers"
export APP_ROOT_LOG_DIR="$APP_ROOT_DIR/logs" APP_LOG_DIR="$APP_ROOT_DIR/logs/today"
mkdir -p "$APP_TEMP_DIR"
`;

const LOG = (id) => `$ENV{APP_LOG_DIR}/${id}.log`;

/** Each task is `[parents, command, attempts]`, and its id is its place, from 1. */
export const shellList = (...tasks) =>
  `#SHELL\n${tasks.map(([parents, command, attempts = 1], index) => `${index + 1}|${parents}|${attempts}|0|t${index + 1}|${command}|${LOG(index + 1)}\n`).join("")}`;

/** Each task is `[parents, "module|Worker|arguments", attempts]`. */
export const workerList = (...tasks) => shellList(...tasks).replace("SHELL", "PYTHON");

/** A pyrunner project, with a cfg for it named `b`. */
export function batchScratch(t, list, files = {}, cfg = "") {
  const ctl = scratch(
    t,
    {
      "b.cfg": `kind = batch\nprofile = config/app_profile\ntasks = config/b.lst\n${cfg}`,
      "config/app_profile": PROFILE,
      "config/b.lst": list,
      ...files,
    },
    { PYTHONDONTWRITEBYTECODE: "1" },
  );
  return Object.assign(ctl, {
    run: (...args) => ctl.try("b", "run", ...args),
    graph: async () => JSON.parse(await ctl("b", "graph", "--json")),
    states: async () => (await ctl.graph()).tasks.toSorted((a, b) => a.id - b.id).map(({ state }) => state),
    zips: () => globSync("logs/today/*.zip", { cwd: ctl.dir }),
    async pyrunner(...args) {
      if (!ctl.exists("bin")) await ctl("--link", "bin");
      return ctl.exec(ctl.path("bin/pyrunner"), args);
    },
    python: (args, options) =>
      ctl.begin("python3", args, { env: { PYTHONPATH: join(ROOT, "dist/python") }, ...options }),
  });
}

export const PROJECT = ["-c", "config/app_profile", "-l", "config/b.lst"];
