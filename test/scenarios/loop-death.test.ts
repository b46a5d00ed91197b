import assert from "node:assert/strict";
import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { appLines, awaitFile, EXCLUSIVE, untilGone, untilLines, untilReplaced } from "../support/apps.ts";
import { isRunning, signal } from "../support/processes.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const exclusive = (t) => scratch(t, { "app.cfg": "command = ./run", run: EXCLUSIVE });

/** Freezes them first, so that none can answer another's death. */
async function killTogether(pids) {
  for (const name of ["SIGSTOP", "SIGKILL"]) for (const pid of pids) signal(pid, name);
  await Promise.all(pids.map(untilGone));
}

const killCtl = (ctl) => killTogether(ctl.processes(/^ctl[:-]/));

function editStatus({ lockfile }, edit) {
  const path = join(dirname(lockfile), "status.json");
  writeFileSync(path, edit(readFileSync(path, "utf8")));
}

test("after kill -9 of the loop the app keeps its pid, and logging resumes by itself", async (t) => {
  const cfg = `command = echo before; ${awaitFile("go")}; echo after; exec sleep 600\nlogfile = app.log`;
  const ctl = scratch(t, { "app.cfg": cfg });
  await ctl("app", "-s");
  const before = await ctl.status("app");
  process.kill(before.loop_pid, "SIGKILL");
  ctl.write("go", "");
  await until(
    "the log goes on",
    () => /^after$/m.test(ctl.read("app.log")) && /took over/.test(ctl.read("app.log")),
  );
  assert.deepEqual(appLines(ctl.read("app.log")), ["before", "after"]);
  const after = await ctl.status("app");
  assert.deepEqual([after.state, after.pid], ["running", before.pid]);

  process.kill(after.pid, "SIGKILL");
  assert.equal((await untilReplaced(ctl, "app", after)).last_exit.code, "unknown");
});

test("each loop that takes over can be killed in turn", async (t) => {
  const ctl = exclusive(t);
  await ctl("app", "-s");
  for (let round = 0; round < 4; round++) await killTogether([(await ctl.status("app")).loop_pid]);
  assert.match(await ctl("app", "-s"), /already running/);
  assert.equal(ctl.lines("starts").length, 1);
});

test("a loop takes over even if the cfg is broken by then", async (t) => {
  const ctl = exclusive(t);
  await ctl("app", "-s");
  const before = await ctl.status("app");
  ctl.write("app.cfg", "nonsense");
  await killTogether([before.loop_pid, before.pid]);
  assert.match((await untilReplaced(ctl, "app", before)).cfg_error, /app\.cfg:1:/);
});

for (const flag of ["--status", "-s", "-b", "-k"]) {
  test(`after kill -9 of every ctl process, ${flag} is right`, async (t) => {
    const ctl = exclusive(t);
    await ctl("app", "-s");
    const { pid } = await ctl.status("app");
    await killCtl(ctl);
    assert.ok(isRunning(pid));
    await ctl("app", flag);
    const alive = ctl.lines("starts").filter(isRunning).map(Number);
    assert.equal(alive.length, flag === "-k" ? 0 : 1);
    assert.equal(alive.includes(pid), flag === "--status" || flag === "-s");
    assert.equal((await ctl.status("app")).pid, alive[0] ?? null);
    assert.ok(!ctl.exists("guard.overlaps"));
  });
}

test("with every ctl process killed, output waits for the next command", async (t) => {
  const ctl = scratch(t, {
    "app.cfg": `command = ${awaitFile("go")}; seq 1000; echo >wrote; exec sleep 600`,
  });
  await ctl("app", "-s");
  await killCtl(ctl);
  ctl.write("go", "");
  await untilLines(ctl, "wrote");
  assert.equal(appLines(await ctl.log("app")).length, 1000);
});

test("after a reboot, status says stopped and start needs no cleanup", async (t) => {
  const ctl = exclusive(t);
  await ctl("app", "-s");
  const before = await ctl.status("app");
  await killTogether(ctl.processes());
  editStatus(before, (text) => text.replaceAll(/"boot":"[^"]+"/g, `"boot":"an earlier one"`));
  assert.ok(ctl.exists(before.lockfile));
  assert.equal((await ctl.try("app")).code, 3);
  assert.match(await ctl("app", "-s"), /^app started/);
});

test("after a power cut that emptied the state, start needs no cleanup", async (t) => {
  const ctl = exclusive(t);
  await ctl("app", "-s");
  const before = await ctl.status("app");
  await killTogether(ctl.processes());
  editStatus(before, () => "");
  ctl.write(before.lockfile, "");
  utimesSync(before.lockfile, 1, 1);
  assert.match(await ctl("app", "-s"), /^app started/);
});

for (const flag of ["--status", "-s", "-b", "-k"]) {
  test(`${flag} never signals a bystander that now has a recorded pid`, async (t) => {
    const ctl = exclusive(t);
    await ctl("app", "-s");
    const before = await ctl.status("app");
    await killTogether(ctl.processes());
    const traps = `for s in TERM INT HUP CONT; do trap "echo $s >>signals" $s; done`;
    const bystander = ctl.begin("bash", ["-c", `${traps}; echo >up; ${awaitFile("go")}`]);
    await untilLines(ctl, "up");
    editStatus(before, (text) => text.replaceAll(/"pid":\d+/g, `"pid":${bystander.pid}`));
    assert.equal((await ctl.try("app", flag)).code, flag === "--status" ? 3 : 0);
    ctl.write("go", "");
    assert.equal((await bystander.done).code, 0);
    assert.equal(ctl.read("signals"), "");
  });
}

test("state that a newer ctl wrote is refused, and left as it is", async (t) => {
  const ctl = exclusive(t);
  await ctl("app", "-s", "-k");
  editStatus(await ctl.status("app"), (text) => text.replace(`"version":1`, `"version":99`));
  assert.match((await ctl.try("app", "-s")).stderr, /a newer ctl wrote this \(format 99\)\. Upgrade ctl\./);
});
