import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { untilLines, untilPrinted } from "../support/apps.ts";
import { readProc } from "../support/processes.ts";
import { requires } from "../support/requires.ts";
import { CTL, scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const TRAPS = `#!/bin/bash
trap 'echo got HUP' HUP
trap 'echo got TERM; exit 0' TERM
echo up
while :; do sleep 600 & wait; done`;

test("--run copies output to stdout, passes signals on, and exits 0 when told to stop", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = ./app", app: TRAPS });
  const run = ctl.spawn("app", "--run");
  await untilPrinted(run, /^up$/m);
  run.child.kill("SIGHUP");
  await untilPrinted(run, /^got HUP$/m);
  run.child.kill("SIGTERM");
  const { code, stdout } = await run.done;
  assert.equal(code, 0);
  assert.match(stdout, /^got TERM$/m);
  assert.equal(await ctl.log("app"), stdout);
});

test("--run exits with the status of an app that is not to be restarted", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = exit 42\nrestart = never" });
  assert.equal((await ctl.try("app", "--run")).code, 42);
});

test("-b restarts the app inside the same process, -k ends it, and a second --run is refused", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = ./app", app: TRAPS });
  const run = ctl.spawn("app", "--run");
  await untilPrinted(run, /^up$/m);
  assert.match((await ctl.try("app", "--run")).stderr, /already running/);
  await ctl("app", "-b");
  assert.equal((await ctl.status("app")).loop_pid, run.pid);
  await ctl("app", "-k");
  assert.equal((await run.done).code, 0);
});

const AS_INIT = ["-rpf", "--mount-proc", "--kill-child"];
const namespaces = requires(spawnSync("unshare", [...AS_INIT, "true"]).status === 0, "pid namespaces");

test("as a container's first process it reaps orphans and obeys TERM", namespaces, async (t) => {
  const orphans = "for n in 1 2 3; do (sh -c 'echo $$ >>ended' &); done";
  const ctl = scratch(t, { "app.cfg": `command = ${orphans}; exec sleep 600` });
  const run = ctl.begin("unshare", [...AS_INIT, CTL, "app", "--run"]);
  await untilLines(ctl, "ended", 3);
  const [init] = ctl.processes(/^ctl --run app/);
  await until(
    "only the app is its child",
    () => readProc(`${init}/task/${init}/children`),
    (pids) => /^\d+ $/.test(pids),
  );
  process.kill(init, "SIGTERM");
  assert.equal((await run.done).code, 0);
});
