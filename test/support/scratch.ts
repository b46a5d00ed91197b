import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import {
  existsSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { commandLine, isRunning, processesWith, signal } from "./processes.ts";
import { until } from "./until.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
export const CTL = join(ROOT, "bin/ctl");

/**
 * A folder with these files, and a HOME and CTL_HOME of its own. Gives a function that runs bin/ctl there.
 * When the test ends its apps are stopped, and it fails if any process is left.
 */
export function scratch(t, files = {}, extraEnv = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "ctl-")));
  const [dir, home, state] = ["work", "home", "state"].map((name) => join(base, name));
  for (const folder of [dir, home]) mkdirSync(folder);
  const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;
  const env = { PATH, HOME: home, CTL_HOME: state, LANG: "C.UTF-8", TEST_SCRATCH: base, ...extraEnv };
  const started = new Set();

  /** Starts any program. `stdout` and `stderr` grow as it runs, and `done` gives the result. */
  function begin(program, args, { cwd = dir, env: more = {}, input, ...options } = {}) {
    const folder = resolve(dir, cwd);
    const stdio = [input === undefined ? "ignore" : "pipe", "pipe", "pipe"];
    const child = spawn(program, args, {
      cwd: folder,
      env: { ...env, PWD: folder, ...more },
      stdio,
      ...options,
    });
    const run = { child, pid: child.pid, stdout: "", stderr: "" };
    child.stdin?.on("error", () => {}).end(input);
    for (const name of ["stdout", "stderr"])
      child[name]?.setEncoding("utf8").on("data", (text) => (run[name] += text));
    run.done = new Promise((done, fail) => {
      child.on("error", fail);
      child.on("close", (code, killedBy) =>
        done({ code, signal: killedBy, stdout: run.stdout, stderr: run.stderr }),
      );
    }).finally(() => started.delete(run));
    started.add(run);
    return run;
  }

  /** Words for ctl, then perhaps `{ cwd, env, input }`. */
  const split = (args) => (typeof args.at(-1) === "object" ? [args.slice(0, -1), args.at(-1)] : [args, {}]);

  /** Gives stdout, and fails the test unless ctl exits 0. */
  async function ctl(...args) {
    const { code, stdout, stderr } = await ctl.try(...args);
    assert.equal(code, 0, `ctl ${split(args)[0].join(" ")} exited ${code}:\n${stderr}${stdout}`);
    return stdout;
  }

  Object.assign(ctl, {
    base,
    dir,
    home,
    state,
    env,
    begin,
    exec: (program, args = [], options = {}) => begin(program, args, options).done,
    spawn: (...args) => begin(CTL, ...split(args)),
    try: (...args) => ctl.spawn(...args).done,
    status: async (app, options = {}) =>
      JSON.parse((await ctl.try(app, "--status", "--json", options)).stdout),
    /** Waits until an app's status is as wanted, and gives it. */
    until: (app, label, accept) => until(`${app} ${label}`, () => ctl.status(app), accept),
    log: (app) => ctl(app, "-t", "-n", "1000000"),
    path: (name) => resolve(dir, name),
    exists: (name) => existsSync(ctl.path(name)),
    /** Empty if the file is not there yet. */
    read: (name) => (ctl.exists(name) ? readFileSync(ctl.path(name), "utf8") : ""),
    lines: (name) => ctl.read(name).split("\n").slice(0, -1),
    /** A file with a shebang is made executable. */
    write(name, content) {
      mkdirSync(dirname(ctl.path(name)), { recursive: true });
      writeFileSync(ctl.path(name), content, { mode: content.toString().startsWith("#!") ? 0o755 : 0o644 });
    },
    /** The pids of all that this test has running, or of those whose command line matches. */
    processes: (pattern = /(?:)/) =>
      processesWith(`TEST_SCRATCH=${base}`).filter((pid) => pattern.test(commandLine(pid))),
  });
  for (const [name, content] of Object.entries(files)) ctl.write(name, content);

  t.after(async () => {
    try {
      for (const { child } of started) child.kill("SIGTERM");
      const statuses = globSync("apps/*/*/status.json", { cwd: state }).map((path) =>
        JSON.parse(readFileSync(join(state, path), "utf8") || "{}"),
      );
      const loops = statuses.filter(({ loop, run }) => isRunning(loop?.pid) || isRunning(run?.main.pid));
      await Promise.all(loops.map(({ cfg }) => ctl.try(cfg, "-k", "--now", { cwd: "/" })));
      await until(
        "the test left no process",
        () => ctl.processes().map(commandLine),
        (left) => left.length === 0,
        15_000,
      );
    } finally {
      for (let left; (left = ctl.processes()).length > 0;) left.forEach((pid) => signal(pid));
      rmSync(base, { recursive: true, force: true });
    }
  });
  return ctl;
}
