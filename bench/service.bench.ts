// One trivial app under ctl, pm2 and supervisord. Arguments choose among: commands, crash, log, idle.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { until } from "../test/support/until.ts";
import { compare, interleaved, median, now, privateMb, usedNs, wanted, workspace } from "./measure.ts";
import { supervisors } from "./service-peers.ts";

const LOG_MB = 600;

using work = workspace();
const stampFile = join(work.dir, "stamps");
const stamp = `echo "$EPOCHREALTIME $$" >> ${stampFile}`;
const lines = work.write(
  "lines",
  `${"a line of an ordinary length, as a server writes them".padEnd(99, ".")}\n`.repeat(500_000),
);
using peers = supervisors(work, {
  app: work.write("trivial", `#!/bin/bash\n${stamp}\necho up\nexec sleep 1000\n`, 0o755),
  flood: work.write(
    "flooding",
    `#!/bin/bash\n${stamp}\ncat ${`${lines} `.repeat(LOG_MB / 50)}\n${stamp}\nexec sleep 1000\n`,
    0o755,
  ),
});

/** Runs `action`, and waits for the app to write `count` stamps. */
async function stampsAfter(action, count = 1) {
  work.write("stamps", "");
  const began = now();
  const result = action();
  const read = () => readFileSync(stampFile, "utf8").split("\n").slice(0, -1);
  const stamps = (await until("the app ran", read, (found) => found.length >= count)).map((line) =>
    line.split(" ").map(Number),
  );
  return { result, times: stamps.map(([seconds]) => seconds * 1000 - began), pid: stamps[0][1] };
}

const forEach = (measure) =>
  Object.fromEntries(
    Object.entries(peers.all).map(([name, supervisor]) => [name, () => measure(supervisor, name)]),
  );

if (wanted("idle")) {
  for (const supervisor of Object.values(peers.all)) supervisor.start("app");
  const pids = Object.fromEntries(
    Object.entries(peers.all).map(([name, supervisor]) => [name, supervisor.pid("app")]),
  );
  const each = (measure) =>
    Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, measure(pid, name)]));
  await pause(10_000);
  const before = each(usedNs);
  await pause(10_000);
  compare(
    "idle CPU",
    "% of a core",
    each((pid, name) => (usedNs(pid) - before[name]) / 1e8),
    { limit: 0.1 },
  );
  compare("private memory, one idle app", "MB", each(privateMb), { limit: 13 });
  for (const supervisor of Object.values(peers.all)) supervisor.stop("app");
}

if (wanted("commands")) {
  const samples = {};
  const record = (what, name, ms) => ((samples[what] ??= {})[name] ??= []).push(ms);
  const { node } = await interleaved(9, {
    node: () => median([0, 1, 2].map(() => work.emptyNode())),
    ...forEach(async (supervisor, name) => {
      const { result, times } = await stampsAfter(() => supervisor.start("app"));
      record("first", name, times[0]);
      record("start", name, result.ms);
      await pause(400);
      for (const verb of ["status", "tail", "bounce", "stop"]) record(verb, name, supervisor[verb]("app").ms);
    }),
  });
  const medians = (what) =>
    Object.fromEntries(Object.entries(samples[what]).map(([name, values]) => [name, median(values)]));
  compare("start, to the app's first instruction", "ms", medians("first"), { goal: 3 });
  compare("start returns", "ms", medians("start"), { goal: 2 });
  for (const verb of ["status", "tail", "bounce", "stop"]) compare(verb, "ms", medians(verb), { goal: 3 });
  for (const verb of ["status", "tail"]) {
    compare(`${verb}, beside an empty Node run`, "ms", { ctl: medians(verb).ctl, node }, { goal: 1 / 1.3 });
  }
}

if (wanted("crash")) {
  const crash = async (supervisor) => {
    const { pid } = await stampsAfter(() => supervisor.start("app"));
    await pause(1100); // pm2 counts an earlier exit as unstable
    const { times } = await stampsAfter(() => process.kill(pid, "SIGKILL"));
    supervisor.stop("app");
    return times[0];
  };
  compare("from a crash to the new process", "ms", await interleaved(7, forEach(crash)), { goal: 1.25 });
}

if (wanted("log")) {
  const flood = async (supervisor) => {
    const { times } = await stampsAfter(() => supervisor.start("flood"), 2);
    supervisor.stop("flood");
    rmSync(join(work.dir, ".pm2/logs/flood-out.log"), { force: true });
    return (LOG_MB / (times[1] - times[0])) * 1000;
  };
  const copy = () =>
    (LOG_MB / work.run("sh", ["-c", `cat ${`${lines} `.repeat(LOG_MB / 50)} | cat >copy`]).ms) * 1000;
  const { cat, ...rates } = await interleaved(5, {
    ...forEach(flood),
    cat: () => (rmSync(join(work.dir, "copy"), { force: true }), copy()),
  });
  compare("log throughput", "MB/s", rates, { goal: 2 });
  compare("log throughput, beside a bare pipe to a file", "MB/s", { ctl: rates.ctl, cat });
}
