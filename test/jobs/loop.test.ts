import assert from "node:assert/strict";
import { globSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { awaitFile, untilGone, untilLines, untilLogged } from "../support/apps.ts";
import { jobsScratch } from "../support/jobs.ts";
import { isRunning, signal } from "../support/processes.ts";
import { ROOT, scratch } from "../support/scratch.ts";

const SLOW = `evry 1 month -slow && { echo $$ >>starts; ${awaitFile("go")}; echo >>ends; }`;

test("the shipped app needs no set-up, and runs the shipped example", async (t) => {
  const ctl = scratch(t);
  assert.match(await ctl("jobs", "-s"), /no jobs yet: put \.job files in .*\.config\/ctl\/jobs/);
  ctl.write(join(ctl.home, ".config/ctl/jobs/example.job"), ctl.read(join(ROOT, "apps/jobs/example.job")));
  assert.match(await ctl("jobs", "-b"), /with 1 job\n/);
  const log = await untilLogged(ctl, "jobs", /job example (succeeded|exited)/);
  assert.equal(log.match(/^\d+:the home disk is \d+% full$/gm).length, 1);
});

test("new, edited and removed files are seen at the next pass, and status follows the last runs", async (t) => {
  const ctl = await jobsScratch(t, { first: "true" }, "interval = 100ms");
  const save = (name, text) => (
    ctl.write("draft", text),
    renameSync(ctl.path("draft"), ctl.path(`jobs/${name}.job`))
  );
  await ctl("jobs", "-s");
  save("new", "exit 1");
  await ctl.until("jobs", "fails", ({ failing }) => failing === "1 job failed: new");
  assert.equal((await ctl.try("jobs", "--status")).code, 1);
  save("new", "true");
  await ctl.until("jobs", "is well", ({ failing }) => !failing);
  save("new", "exit 1");
  await ctl.until("jobs", "fails", ({ failing }) => failing);
  rmSync(ctl.path("jobs/new.job"));
  await ctl.until("jobs", "is well", ({ failing }) => !failing);
});

test("a syntax error is named as soon as it is saved, though the job is not due", async (t) => {
  const ctl = await jobsScratch(t, { job: "evry 1 day -j && true" }, "interval = 100ms");
  await ctl("jobs", "-s");
  await ctl.untilResult("job", "ok");
  ctl.write("jobs/job.job", "evry 1 day -j && true\nevry 1 day -j && true(\n");
  assert.match((await ctl.untilResult("job", "failed")).reason, /^failed at line 2: syntax error/);
});

test("a forced run that succeeds clears the loop's status at once", async (t) => {
  const ctl = await jobsScratch(t, { job: "evry 1 day -j && test -e fixed" });
  await ctl("jobs", "-s");
  await ctl.until("jobs", "fails", ({ failing }) => failing);
  ctl.write("fixed", "");
  await ctl("jobs", "force", "job");
  await ctl("jobs", "--status");
});

test("a job wakes when it is due, and not at the next pass", async (t) => {
  const jobs = {
    plain: "evry 1 second -p && echo >>plain",
    computed: 'n=1; evry "$((n))s" -c && echo >>computed',
  };
  const ctl = await jobsScratch(t, jobs, "interval = 1h");
  await ctl("jobs", "-s");
  await Promise.all(Object.keys(jobs).map((name) => untilLines(ctl, name, 3)));
});

test("a hung job neither overlaps itself nor piles up, and holds up no other", async (t) => {
  const ctl = await jobsScratch(
    t,
    { hung: `echo >>starts; ${awaitFile("go")}; rm jobs/hung.job`, quick: "echo >>quick" },
    "interval = 50ms",
  );
  await ctl("jobs", "-s");
  await untilLines(ctl, "quick", 8);
  assert.match((await ctl.try("jobs", "force", "hung")).stderr, /running already/);
  assert.equal((await ctl.linked("bgproc", ["-oq", "jobs"])).code, 0);
  ctl.write("go", "");
  await untilLogged(ctl, "jobs", /job hung succeeded/);
  await untilLines(ctl, "quick", ctl.lines("quick").length + 3);
  assert.equal(ctl.lines("starts").length, 1);
});

test("the log says when hung jobs hold every slot", async (t) => {
  const ctl = await jobsScratch(
    t,
    { a: "sleep 600", b: "sleep 600", c: "true" },
    "parallel = 2\ninterval = 50ms",
  );
  await ctl("jobs", "-s");
  await untilLogged(ctl, "jobs", /ctl: a, b: these hold every slot/);
});

test("-k lets a job finish, and then it is done", async (t) => {
  const ctl = await jobsScratch(t, { slow: SLOW });
  await ctl("jobs", "-s");
  await untilLines(ctl, "starts");
  const kill = ctl.spawn("jobs", "-k");
  await ctl.until("jobs", "stops", ({ state }) => state === "stopping");
  ctl.write("go", "");
  await kill.done;
  await ctl("jobs", "run");
  assert.deepEqual([ctl.lines("starts").length, (await ctl.list()).slow.result], [1, "ok"]);
});

const INTERRUPTIONS = {
  "-k": async (ctl) => {
    await ctl("jobs", "-k", "--now");
    assert.equal((await ctl.list()).slow.result, "interrupted");
    await ctl("jobs", "-s");
  },
  "a crash of the loop": async (ctl) => signal((await ctl.status("jobs")).loop_pid),
  "a kill of the job": async (ctl) => signal(Number(ctl.lines("starts")[0])),
  "a reboot": async (ctl) => {
    const all = [...ctl.processes(/^ctl-guardian/), ...ctl.processes()];
    all.forEach((pid) => signal(pid, "SIGSTOP"));
    all.forEach((pid) => signal(pid));
    await Promise.all(all.map(untilGone));
    for (const file of globSync(`${ctl.state}/{apps/*/*/status.json,jobs/running/*}`))
      ctl.write(file, ctl.read(file).replaceAll(/"boot":"[^"]+"/g, '"boot":"earlier"'));
    await ctl("jobs", "-s");
  },
};

for (const [cause, interrupt] of Object.entries(INTERRUPTIONS)) {
  test(`a job interrupted by ${cause} runs again, and never beside its old self`, async (t) => {
    const ctl = await jobsScratch(t, { slow: SLOW }, "interval = 200ms");
    await ctl("jobs", "-s");
    const [first] = await untilLines(ctl, "starts");
    await interrupt(ctl);
    await untilLines(ctl, "starts", 2);
    assert.ok(!isRunning(first));
    ctl.write("go", "");
    await ctl.untilResult("slow", "ok");
    assert.equal(ctl.lines("ends").length, 1);
  });
}

test("a job whose foreground runner was killed is ended by the next, and runs again", async (t) => {
  const ctl = await jobsScratch(t, { slow: SLOW });
  const runner = ctl.spawn("jobs", "run");
  const [first] = await untilLines(ctl, "starts");
  signal(runner.pid);
  await untilGone(runner.pid);
  const next = ctl.spawn("jobs", "run");
  await untilLines(ctl, "starts", 2);
  assert.ok(!isRunning(first));
  next.child.kill("SIGINT");
  assert.equal((await next.done).code, 130);
  assert.ok(!ctl.exists(ctl.stamp("slow")));
});

test("a file that cannot run, such as a schedule that can never fire, gets one message", async (t) => {
  const ctl = await jobsScratch(
    t,
    { never: '# ctl: cron="0 0 31 2 *"', tick: "echo >>ticks" },
    "interval = 30ms",
  );
  await ctl("jobs", "-s");
  await untilLines(ctl, "ticks", 6);
  assert.equal((await ctl.log("jobs")).match(/can never fire/g).length, 1);
  assert.equal((await ctl.status("jobs")).failing, "1 job failed: never");
});
