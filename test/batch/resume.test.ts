import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import * as fc from "fast-check";
import { awaitFile, untilGone, untilLines, untilPrinted } from "../support/apps.ts";
import { batchScratch, PROJECT, shellList, workerList } from "../support/batch.ts";
import { injectClock } from "../support/jobs.ts";
import { isRunning, signal } from "../support/processes.ts";

const HELD = shellList(
  [-1, "echo a,b >>first"],
  [1, `echo $$ >>held; ${awaitFile("go")}`],
  [2, "touch last"],
);

const STEP = `import fcntl, time
from pyrunner import Worker
class Step(Worker):
    def run(self):
        name = self.argv[0]
        self.guard = open(name + ".guard", "w")
        fcntl.flock(self.guard, fcntl.LOCK_EX | fcntl.LOCK_NB)
        open("ran", "a").write(name + "\\n")
        self.context[name] = {int(name)}
        time.sleep(0.1)
        assert all(self.context[str(n)] == {n} for n in range(int(name), 0, -2))
`;

test("after kill -9 at random moments, -r reruns only what was unfinished, and the context is intact", async (t) => {
  const tasks = Array.from({ length: 16 }, (_, index) => [
    index < 2 ? -1 : index - 1,
    `steps|Step|${index + 1}`,
  ]);
  const ctl = batchScratch(t, workerList(...tasks), { "workers/steps.py": STEP });
  const completed = () =>
    Array.from(ctl.read("temp/night.ctllog").matchAll(/^(\d+)\|.*\|C\|/gm), ([, id]) => id);
  const rerunning = (done, from) =>
    ctl
      .lines("ran")
      .slice(from)
      .filter((id) => done.includes(id));
  for (const ms of await fc.sample(fc.noBias(fc.nat(120)), { seed: 3, numRuns: 5 })) {
    const [done, from] = [completed(), ctl.lines("ran").length];
    const run = ctl.spawn("b", "run", "-r");
    await untilLines(ctl, "ran", from + 1);
    await pause(ms);
    signal(run.pid);
    await untilGone(run.pid);
    assert.deepEqual(rerunning(done, from), []);
  }
  assert.equal((await ctl.graph()).run.state, "interrupted");
  const [done, from] = [completed(), ctl.lines("ran").length];
  await ctl("b", "run", "-r");
  assert.deepEqual([rerunning(done, from), new Set(ctl.lines("ran")).size], [[], 16]);
  assert.deepEqual(readdirSync(ctl.path("temp")), []);
});

test("a second run is refused, and -r ends the process that a killed runner left", async (t) => {
  const ctl = batchScratch(t, HELD);
  const first = ctl.spawn("b", "run");
  const [old] = await untilLines(ctl, "held");
  assert.match((await ctl.run()).stderr, /^night: this job is running already/);
  assert.equal((await ctl.pyrunner(...PROJECT)).code, 6);
  signal(first.pid);
  await untilGone(first.pid);
  assert.ok(isRunning(old));
  const second = ctl.run("-r");
  await untilLines(ctl, "held", 2);
  assert.ok(!isRunning(old));
  ctl.write("go", "");
  assert.deepEqual([(await second).code, ctl.lines("first")], [0, ["a,b"]]);
});

for (const [way, abort] of Object.entries({
  "--abort": (ctl) => ctl("b", "run", "--abort"),
  "Ctrl-C": (_, run) => run.child.kill("SIGINT"),
})) {
  test(`${way} stops the tasks and keeps the state`, async (t) => {
    const ctl = batchScratch(t, HELD);
    await ctl("--link", "bin");
    const run = ctl.begin(ctl.path("bin/pyrunner"), PROJECT);
    const [pid] = await untilLines(ctl, "held");
    await abort(ctl, run);
    const { code, stdout } = await run.done;
    assert.deepEqual(
      [code, isRunning(pid), await ctl.states()],
      [255, false, ["completed", "aborted", "defaulted"]],
    );
    assert.match(stdout, /Final Status: ABORTED/);
    assert.match(ctl.zips()[0], /night_\d{8}_\d{6}_ABORT\.zip$/);
    ctl.write("temp/night.ctllog", ctl.read("temp/night.ctllog").replace("|A|", "|N|"));
    await ctl("b", "run", "-r");
    assert.deepEqual([ctl.lines("first").length, ctl.lines("held").length, ctl.exists("last")], [1, 1, true]);
  });
}

test("--revive gives a running job's failed tasks fresh tries", async (t) => {
  const ctl = batchScratch(t, shellList([-1, "test -e fixed"], [1, "touch go"], [-1, awaitFile("go")]));
  const run = ctl.spawn("b", "run", "-d");
  await untilPrinted(run, /running: t3; failed: t1/);
  ctl.write("fixed", "");
  await ctl("b", "run", "--revive");
  assert.equal((await run.done).code, 0);
});

for (const [cause, cutShort] of Object.entries({
  "-k": (ctl) => ctl("b", "-k", "--now", "-s"),
  "a crash": async (ctl) => signal((await ctl.status("b")).loop_pid),
})) {
  test(`a detached run that ${cause} cut short resumes`, async (t) => {
    const ctl = batchScratch(t, HELD);
    assert.match(await ctl("b", "-s"), /^b started \(pid \d+\) with 3 tasks to run/);
    const [old] = await untilLines(ctl, "held");
    await cutShort(ctl);
    await untilLines(ctl, "held", 2);
    assert.ok(!isRunning(old));
    ctl.write("go", "");
    await ctl.until("b", "has ended", ({ state }) => state === "stopped");
    assert.deepEqual([ctl.lines("first").length, ctl.exists("last")], [1, true]);
  });
}

test("a detached run that fails is not repeated, and a wrong list fails -s and --check", async (t) => {
  const ctl = batchScratch(t, shellList([-1, "echo >>ran; false"]));
  await ctl.try("b", "-s");
  const { failing } = await ctl.until("b", "has failed", ({ state }) => state === "failed");
  assert.deepEqual([failing, ctl.lines("ran").length], ["1 task failed: t1", 1]);
  ctl.write("config/b.lst", shellList([5, "true"]));
  for (const flag of ["-s", "--check"])
    assert.match((await ctl.try("b", flag)).stderr, /b\.lst:2: .*parent 5/);
});

test("with cron it runs afresh at each time, and status fails until a run succeeds", async (t) => {
  const ctl = batchScratch(
    t,
    shellList([-1, "echo >>ran"], [1, "test -e fixed"]),
    {},
    "cron = 0 2 * * *\ntz = UTC",
  );
  const setClock = injectClock(ctl);
  setClock("2027-05-01T12:00Z");
  assert.match(await ctl("b", "-s"), /next run at 2027-05-02T02:00/);
  setClock("2027-05-09T12:00Z");
  await ctl.until("b", "has failed", ({ state, failing }) => state === "waiting" && failing);
  ctl.write("fixed", "");
  await ctl("b", "run", "-r");
  await ctl("b", "--status");
  setClock("2027-05-10T02:00Z");
  await ctl.until("b", "has run again", ({ next_run: next }) => next?.startsWith("2027-05-11"));
  assert.equal(ctl.lines("ran").length, 2);
});
