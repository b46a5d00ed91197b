// What every benchmark shares: a scratch folder, interleaved timing and one table of ratios.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "..");
export const CTL = join(ROOT, "bin/ctl");

/** A folder, and a bare environment whose HOME and CTL_HOME lie in it. Use it with `using`. */
export function workspace() {
  const dir = mkdtempSync(join(tmpdir(), "ctl-bench-"));
  const env = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: dir,
    PWD: dir,
    CTL_HOME: join(dir, "state"),
    LANG: "C.UTF-8",
  };
  const work = {
    dir,
    env,
    write(name, content, mode = 0o644) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content, { mode });
      return join(dir, name);
    },
    /** Runs a program to its end, and throws unless it exits with one of `ok`. Gives its stdout and its time. */
    run(program, args = [], { ok = [0], ...options } = {}) {
      const began = performance.now();
      const result = spawnSync(program, args, {
        cwd: dir,
        env,
        encoding: "utf8",
        maxBuffer: 2 ** 30,
        ...options,
      });
      const ms = performance.now() - began;
      if (!ok.includes(result.status))
        throw new Error(`${program} ${args.join(" ")}: ${result.error ?? result.stderr + result.stdout}`);
      return { ms, stdout: result.stdout };
    },
    ctl: (...args) => work.run(CTL, args),
    bareRunner: (...args) =>
      Number(work.run(process.execPath, [join(ROOT, "bench/bare-runner.ts"), ...args]).stdout),
    emptyNode: () => work.run(process.execPath, ["/dev/null"]).ms,
    [Symbol.dispose]() {
      for (const { cfg, loop_pid: pid } of JSON.parse(work.ctl("--json").stdout))
        if (pid) work.ctl(cfg, "-k", "--now");
      rmSync(dir, { recursive: true, force: true });
    },
  };
  return work;
}

/** A benchmark's arguments choose among its parts. With none, all run. */
export const wanted = (part) => process.argv.length === 2 || process.argv.includes(part);

export const now = () => performance.timeOrigin + performance.now();

export const range = (count) => Array.from({ length: count }, (_, index) => index);

export const usedNs = (pid) =>
  readdirSync(`/proc/${pid}/task`).reduce(
    (sum, task) => sum + parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8")),
    0,
  );

export const privateMb = (pid) =>
  Number(/^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Takes each measure in turn, `rounds` times, so that noise falls on all alike. Gives each one's median. */
export async function interleaved(rounds, measures) {
  const samples = Object.fromEntries(Object.keys(measures).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(measures)) samples[name].push(await measure(round));
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

/** Installs a peer from npm beside the project, and never into it. Gives its node_modules. */
export function npmPeer(name) {
  const prefix = join(tmpdir(), `ctl-bench-peers-${process.getuid()}`, name);
  const { status, stderr } = spawnSync(
    "npm",
    ["install", "--prefix", prefix, "--no-audit", "--no-fund", "--prefer-offline", name],
    { encoding: "utf8" },
  );
  if (status !== 0) throw new Error(`cannot install ${name}: ${stderr}`);
  return join(prefix, "node_modules");
}

const shown = (value) =>
  value >= 100 ? Math.round(value).toLocaleString("en") : Number(value.toPrecision(3));

/**
 * Prints one result. The ratio is against the best of `peers`, and over 1 when ctl is the better.
 * `goal` is the least ratio wanted. With no peer, `limit` is the worst figure allowed.
 */
export function report(what, { unit, ctl, peers = {}, goal, limit, higherIsBetter = unit.endsWith("/s") }) {
  const figures = Object.entries({ ctl, ...peers }).map(([name, value]) => `${name} ${shown(value)}`);
  const others = Object.values(peers);
  const ratio = higherIsBetter ? ctl / Math.max(...others) : Math.min(...others) / ctl;
  const verdicts = [
    others.length > 0 && `${ratio.toFixed(2)}x`,
    goal !== undefined && `goal ${goal.toFixed(2)}x ${ratio >= goal ? "met" : "MISSED"}`,
    limit !== undefined &&
      `limit ${shown(limit)} ${(higherIsBetter ? ctl >= limit : ctl <= limit) ? "met" : "MISSED"}`,
  ];
  console.log(
    `${what.padEnd(52)} ${figures.join(", ")} ${unit}`.padEnd(112),
    verdicts.filter(Boolean).join(", "),
  );
}

/** The same, for figures that `interleaved` gave. */
export const compare = (what, unit, { ctl, ...peers }, targets) =>
  report(what, { unit, ctl, peers, ...targets });
