import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import * as fc from "fast-check";
import { untilLines, untilLogged } from "../support/apps.ts";
import { needsPostgres, PASSWORD } from "../support/postgres.ts";
import { freePort, isRunning, readProc, signal } from "../support/processes.ts";
import { onBothStores, payloadLines, postgres, queueScratch } from "../support/queue.ts";
import { needsNamespaces } from "../support/requires.ts";
import { CTL, scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const sorted = (lines) => lines.map(Number).toSorted((a, b) => a - b);
const upTo = (count) => Array.from({ length: count }, (_, n) => n);

onBothStores("eight workers drain 5,000 jobs, each exactly once", async (make) => {
  const ctl = await make("parallel = 4");
  await ctl.q("push", "note", "--from", "-", { input: payloadLines(5000) });
  const workers = await Promise.all(upTo(8).map(() => ctl.try("q", "work")));
  for (const { code, stderr } of workers)
    assert.match(`${code} ${stderr}`, /^0 q: \d+ completed, 0 failed\n$/);
  assert.deepEqual(sorted(ctl.lines("notes")), upTo(5000));
  assert.deepEqual(await ctl.stats(), { pending: 0, processing: 0, completed: 5000, failed: 0 });
});

onBothStores(
  "kill -9 of callers and workers at random moments loses no job whose id was printed",
  async (make) => {
    const ctl = await make("parallel = 3");
    const moments = await fc.sample(fc.noBias(fc.nat(300)), { seed: 5, numRuns: 40 });
    const killedAfter = async (ms, ...args) => {
      const run = ctl.spawn("q", ...args);
      await Promise.race([run.done, pause(ms)]);
      run.child.kill("SIGKILL");
      return (await run.done).stdout;
    };
    const printed = new Map();
    const calling = async () => {
      for (const [n, ms] of moments.entries())
        printed.set(Number(await killedAfter(40 + ms, "push", "note", `{"n":${n}}`)), n);
    };
    const working = async () => {
      for (const ms of moments.slice(0, 12)) await killedAfter(150 + 2 * ms, "work", "--daemon");
    };
    await Promise.all([calling(), working()]);
    printed.delete(0);
    printed.set(Number(await ctl.q("push", "note", '{"n":-1}')), -1);
    await ctl.q("work");
    const jobs = await ctl.list();
    for (const [id, n] of printed) {
      const job = jobs.find((each) => each.id === id);
      const isDone = job.status === "completed" && ctl.lines("notes").includes(`${n}`);
      assert.ok(
        job.payload.n === n && (isDone || /worker died 3 times/.test(job.error_message)),
        JSON.stringify(job),
      );
    }
  },
);

onBothStores("a job that kills its worker ends as failed, and takes no other with it", async (make) => {
  const killer = "export default () => new Promise(() => process.kill(process.ppid, 'SIGKILL'));";
  const slow = "export default () => new Promise((done) => setTimeout(done, 300));";
  const ctl = await make("parallel = 3", { "handlers/killer.mjs": killer, "handlers/slow.mjs": slow });
  for (const type of ["slow", "killer", "slow"]) await ctl.q("push", type);
  await ctl.try("q", "-s");
  assert.match((await ctl.untilJob(2, "failed")).error_message, /its worker died 3 times/);
  await ctl.q("wait", "1", "3");
});

onBothStores("a worker frozen past its lease cannot overwrite the newer attempt", async (make) => {
  const handler = `#!/bin/sh\necho $$ >>held\n[ "$ROLE" = second ] || exec sleep 600`;
  const ctl = await make("", { "handlers/job": handler });
  await ctl.q("push", "job", "--attempts", "1");
  const frozen = ctl.spawn("q", "work", "--daemon");
  const [old] = await untilLines(ctl, "held");
  await ctl.untilJob(1, "processing");
  // Frozen inside a transaction, it would hold SQLite's lock too.
  await ctl.whileLocked(async () => {
    signal(frozen.pid, "SIGSTOP");
    await until("it is frozen", () => /^State:\s+T/m.test(readProc(`${frozen.pid}/status`)));
  });
  await ctl.sql("UPDATE ctl_workers SET lease_until = 0");
  await ctl.q("-s", { env: { ROLE: "second" } });
  await ctl.untilJob(1, "completed");
  assert.ok(!isRunning(old));
  await ctl.q("-k");

  signal(frozen.pid, "SIGCONT");
  await until("it notices", () => frozen.stderr.includes("its jobs were taken from it"));
  await ctl.q("push", "note", "--wait");
  const { status, attempts, error_message: message } = await ctl.job(1);
  assert.deepEqual([status, attempts, message], ["completed", 1, null]);
});

onBothStores("a jobs table that is not ours is refused, untouched", async (make) => {
  const ctl = await make();
  await ctl.sql("CREATE TABLE jobs (title text)");
  await ctl.sql("INSERT INTO jobs VALUES ('baker')");
  for (const call of [
    ["add", "--", "true"],
    ["-s", "-k"],
  ]) {
    const { code, stderr } = await ctl.try("q", ...call);
    assert.equal(code, 1);
    assert.match(stderr, /a `jobs` table that ctl did not make/);
  }
  assert.equal(JSON.stringify(await ctl.sql("SELECT * FROM jobs")), '[{"title":"baker"}]');
  await assert.rejects(ctl.sql("SELECT * FROM ctl_queue"));
});

test("workers, idle and busy, go on after PostgreSQL has crashed", needsPostgres, async (t) => {
  const ctl = await queueScratch(t, "postgres");
  const server = await postgres();
  await ctl.q("push", "hold");
  await ctl.q("-s");
  await untilLines(ctl, "held");
  const idle = ctl.spawn("q", "work", "--daemon");
  await ctl.q("push", "note", "--wait");
  await server.stop("immediate");
  try {
    ctl.write("go", "");
    await untilLogged(ctl, "q", /released 1/);
    await ctl.until("q", "says so", ({ failing }) => /cannot use the queue/.test(failing));
    assert.equal((await ctl.try("q", "add", "--", "true")).code, 1);
  } finally {
    await server.start();
  }
  await ctl.q("wait", "1");
  await ctl.until("q", "is well", ({ failing }) => !failing);
  await ctl.q("-k");
  await ctl.q("push", "note", "--wait");
  assert.equal(ctl.lines("held").length, 1);
  assert.ok(!((await ctl.log("q")) + idle.stderr).includes(PASSWORD));
});

test("an unreachable database makes add fail clearly, and its password shows nowhere", async (t) => {
  const ctl = scratch(t, {
    "q.cfg": `kind = queue\ndatabase = postgres://me:${PASSWORD}@127.0.0.1:${await freePort()}/q`,
  });
  const added = await ctl.try("q", "add", "--", "true");
  assert.deepEqual([added.code, added.stdout], [1, ""]);
  assert.match(added.stderr, /^postgres:\/\/me@127\.0\.0\.1:\d+\/q: cannot use the queue: .*ECONNREFUSED/);
  for (const flags of ["-s", "--status", "--json", "--check", "-t"]) {
    const { stdout, stderr } = await ctl.try("q", flags);
    assert.ok(stdout + stderr && !(stdout + stderr).includes(PASSWORD), flags);
  }
});

const namespaces = needsNamespaces();

test("a full disk makes add fail clearly, and loses nothing", namespaces, async (t) => {
  const ctl = scratch(t, { "q.cfg": "kind = queue\ndatabase = disk/q.db", "disk/.keep": "" });
  const script = `mount -t tmpfs -o size=1m none disk; "$0" q add -- true; cat /dev/zero >disk/other 2>/dev/null
    "$0" q add -- true; echo "exit $?"; rm disk/other; "$0" q stats --json`;
  const { stdout, stderr } = await ctl.exec("unshare", ["-rm", "sh", "-c", script, CTL]);
  assert.match(stdout, /^1\nexit 1\n\{"pending":1,/);
  assert.match(stderr, /^\S*disk\/q\.db\S*: cannot .*(space|room)/);
});
