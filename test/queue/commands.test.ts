import assert from "node:assert/strict";
import { globSync, mkdirSync } from "node:fs";
import { awaitFile, untilLines, untilPrinted } from "../support/apps.ts";
import { isRunning, signal } from "../support/processes.ts";
import { onBothStores } from "../support/queue.ts";

const HOLD = ["sh", "-c", `echo $$ >>held; echo waiting; ${awaitFile("go")}; echo released`];

onBothStores("a command keeps its exact argv, folder and environment", async (make, store) => {
  const ctl = await make();
  mkdirSync(ctl.path("sub"));
  const words = ["two words", `"it's"`, "$(touch never)", "a\nb", "", "-s", "é*"];
  const print =
    "console.log(JSON.stringify([process.cwd(), process.env.NAMED, process.env.OTHER, ...process.argv.slice(1)]))";
  const caller = { cwd: "sub", env: { NAMED: "named", OTHER: "other-secret" } };
  assert.equal(
    await ctl("../q", "add", "--env", "NAMED", "--", "node", "-e", print, "--", ...words, caller),
    "1\n",
  );
  await ctl.q("work");
  const other = store === "sqlite" ? "other-secret" : null;
  assert.deepEqual(JSON.parse(await ctl.q("log", "1")), [ctl.path("sub"), "named", other, ...words]);
  assert.doesNotMatch(JSON.stringify(await ctl.sql("SELECT * FROM jobs")), /other-secret/);
});

onBothStores("higher priority goes first, then arrival, and delays and --after are kept to", async (make) => {
  const ctl = await make();
  const add = (name, ...options) => ctl.q("add", ...options, "--", "sh", "-c", `echo ${name} >>order`);
  await add("low", "--priority", "-1");
  const first = await add("first");
  await add("second");
  await add("follower", "--after", first, "--priority", "9");
  await add("urgent", "--priority=5");
  await add("later", "--delay", "1h", "--priority", "9");
  await ctl.q("work");
  assert.deepEqual(ctl.lines("order"), ["urgent", "first", "follower", "second", "low"]);
  assert.deepEqual(await ctl.stats(), { pending: 1, processing: 0, completed: 5, failed: 0 });
});

onBothStores("a job after one that failed does not run, and says why", async (make) => {
  const ctl = await make();
  await ctl.q("add", "--", "test", "-e", "fixed");
  await ctl.q("add", "--after", "1", "--", "touch", "ran");
  await ctl.q("add", "--after", "2", "--", "true");
  await ctl.q("-s");
  const { code, stderr } = await ctl.try("q", "wait", "2");
  assert.equal(code, 1);
  assert.match(stderr, /^job 2 failed: not run: job 1, which it was to follow, failed/);
  assert.deepEqual(
    [(await ctl.job(1)).attempts, (await ctl.job(3)).status, ctl.exists("ran")],
    [1, "failed", false],
  );
  assert.equal((await ctl.try("q", "add", "--after", "99", "--", "true")).code, 2);

  ctl.write("fixed", "");
  for (const id of ["1", "2"]) await ctl.q("retry", id);
  await ctl.q("wait");
  assert.ok(ctl.exists("ran"));
});

onBothStores("--from, --attempts, timeouts and output", async (make) => {
  const ctl = await make('on_failure = echo "$CTL_JOB $CTL_EXIT" >>alerts');
  const lines = "\ufeffecho a; echo b >/dev/stderr | cat\r\n\r\n# note\r\nno-such-program\r\n";
  assert.equal(await ctl.q("add", "--from", "-", { input: lines }), "1\n2");
  await ctl.q("-s");
  await ctl.q("add", "--wait", "--attempts", "3", "--", "sh", "-c", "echo >>tries; [ $(wc -l <tries) = 3 ]");
  assert.equal((await ctl.try("q", "add", "--wait", "--timeout", "100ms", "--", "sleep", "600")).code, 1);
  assert.equal(await ctl.q("log", "1"), "a\nb");
  assert.deepEqual(
    (await ctl.list()).map((job) => job.error_message),
    [null, "could not start: no-such-program: command not found", null, "timed out"],
  );
  assert.deepEqual(await untilLines(ctl, "alerts", 2), ["2 127", "4 124"]);
  assert.match(
    await ctl.q("list", "--status", "failed"),
    /^ID .*\n2 +failed .*no-such-program.*\n4 +failed .*sleep 600 +timed out$/,
  );
});

onBothStores("follow, pause, resume, cancel and clean", async (make) => {
  const ctl = await make();
  await ctl.q("-s");
  await ctl.q("add", "--", ...HOLD);
  const follower = ctl.spawn("q", "follow", "1");
  await untilPrinted(follower, /waiting/);
  await ctl.q("pause");
  await ctl.q("add", "--", "sh", "-c", "echo $$ >>held; exec sleep 600");
  await ctl.q("add", "--", "touch", "never");
  ctl.write("go", "");
  assert.deepEqual(await follower.done, { code: 0, signal: null, stdout: "waiting\nreleased\n", stderr: "" });
  assert.equal((await ctl.stats()).pending, 2);

  await ctl.q("cancel", "3");
  await ctl.q("resume");
  const [, pid] = await untilLines(ctl, "held", 2);
  await ctl.q("cancel", "2");
  assert.ok(!isRunning(pid) && !ctl.exists("never"));
  assert.deepEqual(
    (await ctl.list()).map((job) => job.error_message),
    [null, "cancelled", "cancelled"],
  );
  assert.equal((await ctl.try("q", "cancel", "1")).code, 1);

  const logs = () => globSync(`${ctl.base}/**/1.log`);
  assert.match(await ctl.q("clean"), /^Deleted 0 jobs/);
  assert.equal(logs().length, 1);
  assert.match(await ctl.q("clean", "--days", "0"), /^Deleted 3 jobs/);
  assert.deepEqual([await ctl.stats(), logs()], [{ pending: 0, processing: 0, completed: 0, failed: 0 }, []]);
});

for (const [cause, interrupt] of Object.entries({
  "-k": async (ctl) => (await ctl.q("-k", "--now"), ctl.q("-s")),
  "a crash": async (ctl) => signal((await ctl.status("q")).loop_pid),
})) {
  onBothStores(`a command interrupted by ${cause} is ended, and waits for retry`, async (make) => {
    const ctl = await make();
    await ctl.q("-s");
    await ctl.q("add", "--attempts", "3", "--", ...HOLD);
    const [pid] = await untilLines(ctl, "held");
    await interrupt(ctl);
    assert.equal((await ctl.untilJob(1, "failed")).error_message, "interrupted");
    assert.ok(!isRunning(pid));
    await ctl.q("add", "--wait", "--", "touch", "go");
    assert.equal(ctl.lines("held").length, 1);
    await ctl.q("retry", "1");
    await ctl.q("wait", "1");
  });
}

onBothStores(
  "autostart starts the loop, which idles out, but not while a delayed job waits",
  async (make) => {
    const ctl = await make("autostart = yes\nidle_exit = 100ms");
    await ctl.q("add", "--delay", "1500ms", "--", "touch", "ran");
    await ctl.until("q", "has idled out", ({ state }) => state === "stopped");
    assert.ok(ctl.exists("ran"));
  },
);
