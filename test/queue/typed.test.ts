import assert from "node:assert/strict";
import { test } from "node:test";
import { untilLines } from "../support/apps.ts";
import { isRunning } from "../support/processes.ts";
import { onBothStores, payloadLines, queueScratch } from "../support/queue.ts";

onBothStores("modules and executables get their payloads, and each job its own output", async (make) => {
  const ctl = await make("parallel = 4", {
    "handlers/say.js":
      "module.exports = async ({ word }, job) => { await null; console.log(word, job.attempt); };",
    "handlers/raw.sh": "#!/bin/sh\ncat",
  });
  await ctl.q("push", "say", "--from", "-", { input: '{"word":"one"}\n\n{"word":"twö"}' });
  await ctl.q("push", "raw", '{"big":12345678901234567890}');
  assert.match((await ctl.try("q", "work")).stderr, /3 completed, 0 failed/);
  assert.deepEqual(await Promise.all(["1", "2", "3"].map((id) => ctl.q("log", id))), [
    "one 1",
    "twö 1",
    '{"big":12345678901234567890}',
  ]);
});

onBothStores("a failing job is retried with backoff up to JOBS_MAX_ATTEMPTS, from a .env", async (make) => {
  const ctl = await make("", {
    ".env": "JOBS_MAX_ATTEMPTS=4   # tries\nJOBS_WORKER_SLEEP=\nJOBS_ENABLED=1 # on\n",
    "handlers/bad.mjs": `import { appendFileSync } from "node:fs";
      export default () => { appendFileSync("times", Date.now() + "\\n"); throw new Error("no\\0luck"); };`,
  });
  await ctl.q("-s");
  assert.equal((await ctl.try("q", "push", "bad", "--wait")).code, 1);
  const { attempts, error_message: message } = await ctl.job(1);
  assert.deepEqual([attempts, message], [4, "no luck"]);
  const times = ctl.lines("times");
  assert.ok(times[3] - times[2] >= 79);
  assert.match(await ctl.q("log", "1"), /at .*bad\.mjs/);
});

const CULPRITS = {
  exits: ["process.exit(0)", /process exited with status 0/],
  "throws later": [
    "await new Promise(() => setTimeout(() => { throw new Error('late'); }))",
    /exited with status 1/,
  ],
  hangs: ["await new Promise(() => {})", /^timed out$/],
  spins: ["for (;;);", /^timed out$/],
};

for (const [name, [body, message]] of Object.entries(CULPRITS)) {
  onBothStores(`a handler that ${name} fails its own job only`, async (make) => {
    const ctl = await make("parallel = 8", {
      "handlers/culprit.mjs": `export default async () => { ${body} };`,
    });
    await ctl.q("-s");
    await ctl.q("push", "hold", "--attempts", "1", "--from", "-", { input: payloadLines(2) });
    await untilLines(ctl, "held", 2);
    await ctl.q(
      "push",
      "culprit",
      "--attempts",
      "1",
      "--timeout",
      message.test("timed out") ? "500ms" : "1h",
    );
    assert.match((await ctl.untilJob(3, "failed")).error_message, message);
    ctl.write("go", "");
    await ctl.q("wait", "1", "2");
    assert.deepEqual(
      (await ctl.list()).map(({ attempts }) => attempts),
      [1, 1, 1],
    );
  });
}

test("a handler that spins with no timeout does not hold up the others for good", async (t) => {
  const ctl = await queueScratch(t, "sqlite", "parallel = 2", {
    "handlers/spin.mjs": "export default () => { for (;;); };",
    "handlers/hold.mjs": "export default () => new Promise((done) => setTimeout(done, 500));",
  });
  await ctl.q("push", "spin");
  await ctl.q("push", "hold");
  await ctl.q("-s");
  await ctl.q("wait", "2");
  await ctl.q("cancel", "1");
  assert.deepEqual(await ctl.stats(), { pending: 0, processing: 0, completed: 1, failed: 1 });
});

onBothStores("an edit to a handler, or to what it imports, is used without a restart", async (make) => {
  const ctl = await make("", {
    "handlers/v.mjs": 'import word from "../word.mjs"; export default () => console.log(word);',
  });
  await ctl.q("-s");
  const said = async () => ctl.q("log", await ctl.q("push", "v", "--wait"));
  assert.equal((await ctl.try("q", "push", "v", "--wait", "--attempts", "1")).code, 1);
  ctl.write("word.mjs", 'export default "one";');
  assert.equal(await said(), "one");
  ctl.write("word.mjs", 'export default "two";');
  assert.equal(await said(), "two");
  ctl.write("handlers/v.mjs", 'export default () => console.log("three");');
  assert.equal(await said(), "three");
});

onBothStores("a pending key adds nothing, and a finished one does", async (make) => {
  const ctl = await make();
  const push = () => ctl.q("push", "note", "--key", "k");
  assert.deepEqual(await Promise.all([push(), push(), push()]), ["1", "1", "1"]);
  await ctl.q("work");
  assert.notEqual(await push(), "1");
});

onBothStores("bad input gets a clear error, and adds nothing", async (make) => {
  const ctl = await make();
  const cases = [
    [["note", "{oops"], /payload is not JSON/],
    [["nope"], /unknown job type `nope`.*hold, note/],
    [["../x"], /"\.\.\/x" is not a job type/],
    [
      ["note", "--from", "-", { input: `{}\n"${"x".repeat(2 ** 20)}"` }],
      /^stdin:2: the payload is over the limit of 1MB/,
    ],
    [["note", "--delay", "soon"], /`--delay soon` is not a duration/],
  ];
  for (const [args, message] of cases) {
    const { code, stderr } = await ctl.try("q", "push", ...args);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
  assert.deepEqual(await ctl.list(), []);
});

onBothStores("another program's INSERT is work, and a bad one fails with its reason", async (make) => {
  const ctl = await make();
  await ctl.q("-s");
  await ctl.sql(
    `INSERT INTO jobs (type, payload) VALUES ('../x', '{}'), ('note', '{'), ('gone', NULL), ('note', '{"n":7}')`,
  );
  await ctl.untilJob(4, "completed");
  const [path, json, unknown] = (await ctl.list()).map((job) => job.error_message);
  assert.match(`${path}|${json}|${unknown}`, /not a job type.*\|.*not JSON.*\|.*unknown job type/);
  assert.deepEqual(ctl.lines("notes"), ["7"]);
});

onBothStores("-k puts a running job back uncharged, and --max-jobs bounds a worker", async (make) => {
  const ctl = await make();
  await ctl.q("push", "hold", "--from", "-", { input: payloadLines(3) });
  await ctl.q("-s");
  const [pid] = await untilLines(ctl, "held");
  await ctl.q("-k", "--now");
  const { status, attempts } = await ctl.job(1);
  assert.deepEqual([status, attempts, isRunning(pid)], ["pending", 0, false]);
  ctl.write("go", "");
  await ctl.q("work", "--daemon", "--max-jobs=2");
  assert.deepEqual(await ctl.stats(), { pending: 1, processing: 0, completed: 2, failed: 0 });
});

onBothStores("a worker cleans up old records, and JOBS_ENABLED=0 runs a push at once", async (make) => {
  const ctl = await make("", { "handlers/bad.mjs": "export default () => { throw new Error('no luck'); };" });
  await ctl.q("stats");
  await ctl.sql(
    `INSERT INTO jobs (type, status, finished_at) VALUES ('note', 'failed', 1), ('note', 'completed', ${Date.now()})`,
  );
  await ctl.q("-s");
  await ctl.untilJob(1, undefined);

  const env = { JOBS_ENABLED: "0" };
  assert.equal(await ctl.q("push", "note", '{"n":1}', { env }), "note completed");
  assert.deepEqual(ctl.lines("notes"), ["1"]);
  const { code, stderr } = await ctl.try("q", "push", "bad", { env });
  assert.equal(code, 1);
  assert.match(stderr, /^bad: the job failed: no luck\./m);
  assert.deepEqual(await ctl.stats(), { pending: 0, processing: 0, completed: 1, failed: 0 });
});
