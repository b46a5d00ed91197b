// The queue, with durability on. Arguments choose among: commands, typed, latency, calls, large.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as pause } from "node:timers/promises";
import { openQueue } from "ctl";
import { query, startPostgres } from "../test/support/postgres.ts";
import { until } from "../test/support/until.ts";
import {
  compare,
  CTL,
  interleaved,
  median,
  now,
  npmPeer,
  range,
  report,
  wanted,
  workspace,
} from "./measure.ts";

await using cleanup = new AsyncDisposableStack();
const postgres = await startPostgres();
cleanup.defer(postgres.remove);
const work = cleanup.use(workspace());
work.write("handlers/noop.mjs", "export default () => {};");

let serial = 0;
async function newQueue(store, parallel) {
  const name = `q${++serial}`;
  const database = store === "SQLite" ? join(work.dir, `${name}.db`) : await postgres.createDatabase();
  work.write(`${name}.cfg`, `kind = queue\ndatabase = ${database}\nparallel = ${parallel}`);
  work.ctl(name, "stats");
  return { name, database, ctl: (...args) => work.ctl(name, ...args) };
}

/** Jobs a second, from letting a warm worker go to its last result. */
async function drain(queue, count, ...adding) {
  queue.ctl("pause");
  const input = (adding[0] === "add" ? "/bin/echo hello\n" : "{}\n").repeat(count);
  const ids = work
    .run(CTL, [queue.name, ...adding, "--from", "-"], { input })
    .stdout.trim()
    .split("\n");
  queue.ctl("-s");
  const waiting = spawn(CTL, [queue.name, "wait", ids.at(-1)], {
    cwd: work.dir,
    env: work.env,
    stdio: "inherit",
  });
  await pause(500); // until both have started up
  queue.ctl("resume");
  await once(waiting, "exit");
  queue.ctl("-k");
  const jobs = JSON.parse(queue.ctl("list", "--json", "-n", `${count}`).stdout);
  if (jobs.some(({ status }) => status !== "completed")) throw new Error("a job did not complete");
  const times = jobs
    .flatMap((job) => [job.started_at, job.finished_at].map(Date.parse))
    .toSorted((a, b) => a - b);
  return (count / (times.at(-1) - times[0])) * 1000;
}

if (wanted("commands")) {
  const spooler = () => {
    const script = `export TS_SOCKET=$PWD/ts${++serial} TMPDIR=$PWD; mkfifo gate${serial}
      tsp -S 1; tsp cat gate${serial}; for n in $(seq 900); do tsp /bin/echo hello; done
      date +%s%3N >&2; echo >gate${serial}; tsp -S 2; tsp -w; date +%s%3N >&2; tsp -K`;
    const [began, ended] = work.run("bash", ["-c", `{ ${script}; } 2>&1 >/dev/null`]).stdout.split("\n");
    return 900_000 / (ended - began);
  };
  const xargs = () => 900_000 / work.run("sh", ["-c", "seq 900 | xargs -P2 -n1 /bin/echo >/dev/null"]).ms;
  const { limit, bare, ...rates } = await interleaved(5, {
    ctl: async () => drain(await newQueue("SQLite", 2), 900, "add"),
    "task-spooler": spooler,
    limit: xargs,
    bare: () => 900_000 / work.bareRunner("900", "sync", "/bin/echo", "hello"),
  });
  compare("900 commands on 2 slots", "/s", rates, { goal: 1.25 });
  compare("the same, beside a sync and a spawn alone", "/s", { ctl: rates.ctl, bare });
  compare("9,000 commands on 2 slots", "/s", {
    ctl: await drain(await newQueue("SQLite", 2), 9000, "add"),
    xargs: limit,
  });
}

if (wanted("typed")) {
  const peer = work.write(
    "graphile.mjs",
    `import { createRequire } from "node:module";
    const { run, makeWorkerUtils, Logger } = createRequire("${npmPeer("graphile-worker")}/")("graphile-worker");
    const [connectionString, batching] = process.argv.slice(2);
    const logger = new Logger(() => () => {});
    const utils = await makeWorkerUtils({ connectionString, logger });
    await utils.migrate();
    await utils.addJobs(Array.from({ length: 20000 }, () => ({ identifier: "noop", payload: {} })));
    let began, left = 20000;
    const noop = () => { began ??= performance.now(); if (--left === 0) { console.log(2e7 / (performance.now() - began)); process.exit(); } };
    const worker = batching ? { localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 } : {};
    await run({ connectionString, logger, concurrency: 24, taskList: { noop }, preset: { worker } });`,
  );
  const graphile =
    (...args) =>
    async () =>
      Number(work.run(process.execPath, [peer, await postgres.createDatabase(), ...args]).stdout);
  const ours = (store) => async () => drain(await newQueue(store, 24), 20_000, "push", "noop");
  const rates = await interleaved(3, {
    pg: ours("PostgreSQL"),
    sqlite: ours("SQLite"),
    plain: graphile(),
    batched: graphile("batching"),
  });
  compare(
    "20,000 typed jobs, PostgreSQL",
    "/s",
    { ctl: rates.pg, "graphile-worker": rates.plain },
    { goal: 3 },
  );
  compare("the same, beside its batching", "/s", { ctl: rates.pg, "graphile-worker": rates.batched });
  compare(
    "20,000 typed jobs, SQLite",
    "/s",
    { ctl: rates.sqlite, "graphile-worker": rates.plain },
    { goal: 5 },
  );
}

for (const store of wanted("latency") ? ["SQLite", "PostgreSQL"] : []) {
  const log = work.write("lags", "");
  work.write(
    "handlers/lag.mjs",
    `import { appendFileSync } from "node:fs";\nexport default (sent) => appendFileSync("lags", performance.timeOrigin + performance.now() - sent + "\\n");`,
  );
  const { database, ctl } = await newQueue(store, 1);
  ctl("-s");
  await using queue = await openQueue(database);
  for (const _ of range(101)) await Promise.all([queue.push("lag", now()), pause(60)]);
  const lags = await until(
    "all have run",
    () => readFileSync(log, "utf8").trim().split("\n"),
    (all) => all.length === 101,
  );
  report(`from push to the handler, ${store}`, { unit: "ms", ctl: median(lags.map(Number)), limit: 5 });
  ctl("-k");
  const began = now();
  await queue.pushMany(range(100_000).map((n) => ({ type: "noop", payload: { n } })));
  report(`pushMany of 100,000, ${store}`, { unit: "/s", ctl: 1e8 / (now() - began) });
}

if (wanted("calls")) {
  const { name, ctl } = await newQueue("SQLite", 1);
  work.ctl("--link", "bin");
  ctl("-s");
  const { add, qme, node } = await interleaved(21, {
    add: () => ctl("add", "--", "true").ms,
    qme: () => work.run("bin/qme", ["--queue", name, "true"]).ms,
    node: work.emptyNode,
  });
  compare("one add from the shell", "ms", { ctl: add, node }, { goal: 1 / 1.6 });
  compare("one qme, as a client", "ms", { ctl: qme, node });
  ctl("-k");
}

for (const store of wanted("large") ? ["SQLite", "PostgreSQL"] : []) {
  const [empty, full] = [await newQueue(store, 24), await newQueue(store, 24)];
  const filling = `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1100000)
    INSERT INTO jobs (type, payload, status, priority, finished_at)
    SELECT 'noop', '{}', CASE WHEN n > 1000000 THEN 'pending' ELSE 'completed' END, -1,
           CASE WHEN n <= 1000000 THEN ${Date.now()} END FROM numbers`;
  if (store === "SQLite") {
    using connection = new DatabaseSync(full.database);
    connection.exec(filling);
  } else for (const sql of [filling, "VACUUM ANALYZE", "CHECKPOINT"]) await query(full.database, sql);
  for (const verb of ["list", "stats"])
    compare(
      `${verb} of 1.1 million, ${store}`,
      "ms",
      await interleaved(5, { ctl: () => full.ctl(verb).ms, empty: () => empty.ctl(verb).ms }),
    );
  const rate = (queue) => () => drain(queue, 10_000, "push", "noop");
  compare(
    `claiming among 1.1 million, ${store}`,
    "/s",
    await interleaved(3, { ctl: rate(full), empty: rate(empty) }),
    { goal: 0.8 },
  );
}
