import assert from "node:assert/strict";
import { test } from "node:test";
import { awaitFile, fetchText, untilLines, untilReplaced, WEB_SERVER, webCfg } from "../support/apps.ts";
import { freePort, isRunning } from "../support/processes.ts";
import { CTL, scratch } from "../support/scratch.ts";

const FAMILY = `#!/bin/bash
sleep 600 & echo $! >>pids
(setsid env -i /bin/sh -c 'echo $$ >>pids; exec /bin/sleep 600' &)
(trap '' TERM; echo $BASHPID >>pids; exec sleep 600) &
wait
`;

const family = (t) => scratch(t, { "app.cfg": "command = ./family\nstop_timeout = 300ms", family: FAMILY });

test("stop ends a background child, a setsid grandchild with no environment, and a deaf child", async (t) => {
  const ctl = family(t);
  await ctl("app", "-s");
  const pids = await untilLines(ctl, "pids", 3);
  assert.equal(pids.filter(isRunning).length, 3);
  await ctl("app", "-k");
  assert.deepEqual(pids.filter(isRunning), []);
});

test("a crashed run's leftovers are gone before the next run starts", async (t) => {
  const ctl = family(t);
  await ctl("app", "-s");
  const pids = await untilLines(ctl, "pids", 3);
  process.kill((await ctl.status("app")).pid, "SIGKILL");
  await untilLines(ctl, "pids", 4);
  assert.deepEqual(pids.filter(isRunning), []);
});

test("the same tree is ended by a loop that took over from a killed one", async (t) => {
  const ctl = family(t);
  await ctl("app", "-s");
  const pids = await untilLines(ctl, "pids", 3);
  const { loop_pid: loop } = await ctl.until("app", "runs", ({ state }) => state === "running");
  process.kill(loop, "SIGKILL");
  await ctl("app", "-k");
  assert.deepEqual(pids.filter(isRunning), []);
});

test("a bounce rebinds a port that a deaf setsid child held", async (t) => {
  const port = await freePort();
  const ctl = scratch(t, {
    "web.cfg": webCfg(port, "stop_timeout = 300ms").replace(
      "node server.cjs",
      "setsid -f node server.cjs; exec sleep 600",
    ),
    "server.cjs": `process.on("SIGTERM", () => {});${WEB_SERVER}`,
  });
  await ctl("web", "-s");
  const before = await fetchText(port);
  await ctl("web", "-b");
  assert.notEqual(await fetchText(port), before);
  assert.doesNotMatch(await ctl.log("web"), /EADDRINUSE/);
});

test("an app that this app started through ctl lives on", async (t) => {
  const ctl = scratch(t, {
    "outer.cfg": `command = ${CTL} inner -s; exec sleep 600\nready = log inner (started|is already)`,
    "inner.cfg": "command = sleep 600",
  });
  await ctl("outer", "-s");
  const inner = await ctl.status("inner");
  const outer = await ctl.status("outer");
  assert.notEqual(inner.logfile, outer.logfile);
  process.kill(outer.pid, "SIGKILL");
  await untilReplaced(ctl, "outer", outer);
  process.kill(outer.loop_pid, "SIGKILL");
  await ctl("outer", "-b", "-k");
  const after = await ctl.status("inner");
  assert.deepEqual([after.state, after.pid, after.loop_pid], ["running", inner.pid, inner.loop_pid]);
});

const PARENT = `#!/bin/bash
(trap 'echo child got INT >>events' INT; trap 'echo child got TERM >>events; exit' TERM
 echo up >up; while :; do sleep 0.02; done) &
trap 'echo parent got INT >>events; exit' INT
wait
`;

test("a plain command alone gets stop_signal, and what it leaves then gets TERM", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = ./parent\nstop_signal = INT", parent: PARENT });
  await ctl("app", "-s");
  await untilLines(ctl, "up");
  await ctl("app", "-k");
  assert.deepEqual(ctl.lines("events"), ["parent got INT", "child got TERM"]);
});

test("a command that needs a shell gets stop_signal as a group", async (t) => {
  const ctl = scratch(t, {
    "app.cfg": "command = trap : USR1; ./child; true\nstop_signal = USR1",
    child: `#!/bin/bash\ntrap 'echo USR1 >events; exit' USR1\necho up >up\nsleep 600 & wait`,
  });
  await ctl("app", "-s");
  await untilLines(ctl, "up");
  await ctl("app", "-k");
  assert.equal(ctl.read("events"), "USR1\n");
});

test("an interval run gets time to finish, which --now skips", async (t) => {
  const cfg = `command = ${awaitFile("go")}; echo done >>events\ninterval = 1h\nstop_timeout = 1h`;
  const ctl = scratch(t, { "app.cfg": cfg });
  await ctl("app", "-s", "-k", "--now");
  await ctl("app", "-s");
  const stopping = ctl("app", "-k");
  await ctl.until("app", "is stopping", ({ state }) => state === "stopping");
  ctl.write("go", "");
  await stopping;
  assert.deepEqual(ctl.lines("events"), ["done"]);
});

test("a suspended app and loop are stopped too", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = sleep 600\nstop_timeout = 1h" });
  await ctl("app", "-s");
  const { pid, loop_pid: loop } = await ctl.status("app");
  for (const each of [pid, loop]) process.kill(each, "SIGSTOP");
  await ctl("app", "-k");
  assert.deepEqual(ctl.processes(), []);
});
