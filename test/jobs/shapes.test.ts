import assert from "node:assert/strict";
import { chmodSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { jobsScratch } from "../support/jobs.ts";
import { asRoot } from "../support/requires.ts";
import { CTL } from "../support/scratch.ts";

const results = async (ctl) =>
  Object.fromEntries(Object.values(await ctl.list()).map(({ job, result }) => [job, result]));

test("every shape of job runs when due, and is neither a run nor a failure when not", async (t) => {
  const jobs = {
    block: "evry 1 day -a-b && { printlog 'notes:saving'; echo block >>ran; }",
    computed: 'u=day; [[ $(on_machine) == mac* ]] && u=week; evry 1 "$u" -idx && echo computed >>ran',
    func: "set -euo pipefail\ntidy() { echo func >>ran; }\nevry 1 week -tidy && tidy",
    guarded: "[ -e online ] || exit 0\nevry 1 hour -net && echo guarded >>ran",
    leave: "evry 1 month -leave || exit\necho leave >>ran",
    nested: "./inner",
    several: "evry 7 days -full && echo full >>ran; evry 2 hours -part && echo part >>ran",
    stdin: 'evry 5 minutes -ssh && echo "stdin$(cat)" >>ran',
  };
  const ctl = await jobsScratch(t, jobs, "parallel = 1");
  ctl.write("inner", "#!/bin/sh\nevry 1 day -inner && printlog nested && echo nested >>ran");
  const all = ["block", "computed", "func", "leave", "nested", "full", "part", "stdin"];
  assert.match(await ctl("jobs", "run", { input: "typed" }), /^\d{10}:notes:saving\n\d{10}:nested\n$/);
  assert.deepEqual(ctl.lines("ran"), all);
  const first = await ctl.list();
  assert.equal(first.guarded.result, null);
  assert.equal(Math.round((Date.parse(first.computed.next_due) - Date.now()) / 3_600_000), 24);

  assert.deepEqual(await ctl.try("jobs", "run"), { code: 0, signal: null, stdout: "", stderr: "" });
  assert.deepEqual({ ...(await ctl.list()), guarded: 0 }, { ...first, guarded: 0 });
  ctl.write("online", "");
  await ctl("jobs", "run");
  assert.deepEqual(ctl.lines("ran"), [...all, "guarded"]);
});

test("no gate starts Node, from a subshell, a pipeline or another language", async (t) => {
  const job = `export CTL_TOOLS_NODE=false
for n in $(seq 20); do (evry 1 day -shared && echo won >>ran) & done; wait
evry duration 2 hours | cat >>ran
node -e 'require("child_process").execFileSync("evry", ["1d", "-node"])' && echo node >>ran`;
  const ctl = await jobsScratch(t, { job });
  await ctl("jobs", "run");
  assert.deepEqual(ctl.lines("ran"), ["won", "7200", "node"]);
});

test("a call that is too long for the runner is answered all the same", async (t) => {
  const ctl = await jobsScratch(t, { job: `on_machine "${"x".repeat(5000)}\n%O"` });
  assert.equal(await ctl("jobs", "run"), `${"x".repeat(5000)}\nlinux\n`);
});

test("a job whose own work exits 2, or whose gate is broken, is a failure", async (t) => {
  const ctl = await jobsScratch(t, {
    after: "evry 1 day -shut && true\n(exit 2)",
    broken: "if evry 1 fortnight -b; then true; fi",
    inner: "evry 1 day -i && { evry 1 day -shut && true; (exit 2); }",
    mixed: "evry 1 day -m && true\nevry 1 day -shut && true",
    own: "evry 1 day -o && exit 2",
    ungated: "exit 2",
  });
  ctl.write(ctl.stamp("shut"), `${Date.now()}`);
  assert.equal((await ctl.try("jobs", "run")).code, 1);
  const failed = "failed";
  assert.deepEqual(await results(ctl), {
    after: failed,
    broken: failed,
    inner: failed,
    mixed: "ok",
    own: failed,
    ungated: failed,
  });
});

test("a symlink cycle, a syntax error, CRLF and a bad header are named, and stop no other job", async (t) => {
  const ctl = await jobsScratch(t, {
    crlf: "#!/bin/bash\r\nevry 1 day -c && true\r",
    header: "# ctl: cron='0 0 30 2 *'\ntouch never",
    syntax: "evry 1 day -shut && true\nif then",
    zgood: "touch good",
  });
  ctl.write(ctl.stamp("shut"), `${Date.now()}`);
  symlinkSync(".", ctl.path("jobs/loop"));
  symlinkSync("self.job", ctl.path("jobs/self.job"));
  const { code, stderr } = await ctl.try("jobs", "run");
  assert.equal(code, 1);
  for (const named of [
    /loop: this symlink makes a cycle/,
    /self\.job: .*cycle/,
    /crlf\.job: .*CRLF/,
    /header\.job:1: .*can never fire/,
    /syntax failed at line 2: syntax error/,
  ])
    assert.match(stderr, named);
  assert.ok(ctl.exists("good") && !ctl.exists("never"));
});

test("an unreadable job is named, and stops no other", asRoot, async (t) => {
  const ctl = await jobsScratch(t, { a: "true", b: "touch good" });
  chmodSync(ctl.path("jobs/a.job"), 0);
  const { code, stderr } = await ctl.exec("setpriv", [
    "--bounding-set=-dac_override,-dac_read_search",
    CTL,
    "jobs",
    "run",
  ]);
  assert.equal(code, 1);
  assert.match(stderr, /a\.job: cannot read it: permission denied/);
  assert.ok(ctl.exists("good"));
});

test("force runs a job that is not due, and log and list show its runs", async (t) => {
  const ctl = await jobsScratch(t, { "sub/backup": "evry 1 day -b && { echo run >>ran; wc -l <ran >&2; }" });
  assert.match(await ctl("jobs", "list"), /sub\/backup +never +- +now/);
  assert.ok(!ctl.exists("ran"));
  await ctl("jobs", "run");
  assert.equal(await ctl("jobs", "force", "backup"), "2\n");
  assert.match(
    await ctl("jobs", "log", "sub/backup.job"),
    /started\n1\n.*succeeded.*\n.*started\n2\n.*succeeded after/,
  );
  assert.match(await ctl("jobs", "list"), /sub\/backup +\w+ ago +\w+ +in (1d|23h59m) +ok/);
  assert.equal((await ctl.try("jobs", "force", "nothing")).code, 2);
});

test("attempts retries a gated job, timeout ends one, and on_failure hears of each last failure", async (t) => {
  const jobs = {
    flaky: "# ctl: attempts=3\nevry 1 day -f && { echo >>tries; [ $(wc -l <tries) = 2 ]; }",
    hopeless: "# CTL: Attempts = 2\nexit 5",
    hung: "# ctl: timeout=200ms\nsleep 600",
  };
  const ctl = await jobsScratch(t, jobs, 'on_failure = echo "$CTL_JOB $CTL_EXIT" >>alerts');
  assert.equal((await ctl.try("jobs", "run")).code, 1);
  assert.deepEqual(await results(ctl), { flaky: "ok", hopeless: "failed", hung: "failed" });
  assert.deepEqual(ctl.lines("alerts").toSorted(), ["hopeless 5", "hung 124"]);
  assert.equal(ctl.lines("tries").length, 2);
});
