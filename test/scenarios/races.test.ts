import assert from "node:assert/strict";
import { test } from "node:test";
import { awaitFile, EXCLUSIVE, untilLines, untilReplaced } from "../support/apps.ts";
import { isRunning } from "../support/processes.ts";
import { scratch } from "../support/scratch.ts";
import { soak } from "../support/soak.ts";

/** As a terminal does it: to the whole foreground group. */
async function interrupted(ctl, flag, moment) {
  const run = ctl.spawn("app", flag, { detached: true });
  await moment();
  process.kill(-run.pid, "SIGINT");
  return run;
}

const SLOW_TO_STOP = `#!/bin/bash
trap 'echo >>stopping; ${awaitFile("go")}; exit' TERM
sleep 600 & wait
`;

test("Ctrl-C while -s waits leaves the app starting", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = ./run\nready = run test -e go", run: EXCLUSIVE });
  const run = await interrupted(ctl, "-s", () => untilLines(ctl, "starts"));
  ctl.write("go", "");
  assert.deepEqual(await run.done, { code: null, signal: "SIGINT", stdout: "", stderr: "" });
  await ctl.until("app", "runs", ({ state }) => state === "running");
  assert.equal(ctl.lines("starts").length, 1);
});

test("Ctrl-C while -b waits leaves the bounce to finish", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = ./run", run: SLOW_TO_STOP });
  await ctl("app", "-s");
  const before = await ctl.status("app");
  await (
    await interrupted(ctl, "-b", () => untilLines(ctl, "stopping"))
  ).done;
  ctl.write("go", "");
  await untilReplaced(ctl, "app", before);
});

test("Ctrl-C while -k waits leaves the stop to finish", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = ./run", run: SLOW_TO_STOP });
  await ctl("app", "-s");
  await (
    await interrupted(ctl, "-k", () => untilLines(ctl, "stopping"))
  ).done;
  ctl.write("go", "");
  await ctl.until("app", "has stopped", ({ state }) => state === "stopped");
});

test("a -k during a bounce wins, and the bounce does not claim a start that it did not make", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = ./run\nlockfile = app.lock", run: SLOW_TO_STOP });
  await ctl("app", "-s");
  const bounce = ctl.try("app", "-b");
  await untilLines(ctl, "stopping");
  const kill = ctl("app", "-k");
  await ctl.until("app", "has no lockfile", () => !ctl.exists("app.lock"));
  ctl.write("go", "");
  await kill;
  assert.match((await bounce).stderr, /was stopped before it had started/);
  assert.equal((await ctl.try("app")).code, 3);
});

test("-s, -b and -k racing each other leave one consistent state", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = ./run\nlockfile = app.lock", run: EXCLUSIVE });
  for (let round = 0; round < 4; round++) {
    const flags = ["-s", "-b", "-k", "-b", "-s", "-k", "-s", "-b"].slice(round, round + 5);
    for (const { stderr } of await Promise.all(flags.map((flag) => ctl.try("app", flag))))
      assert.match(stderr, /^$|was stopped before it had started/);
    const { state, pid } = await ctl.status("app");
    assert.match(state, /^(running|stopped)$/);
    assert.deepEqual(ctl.lines("starts").map(Number).filter(isRunning), pid ? [pid] : []);
    assert.equal(ctl.exists("app.lock"), state === "running");
  }
  assert.ok(!ctl.exists("guard.overlaps"));
});

test("a short soak of random operations never gives two copies or a stray", (t) =>
  soak(scratch(t), { seed: 1, operations: 120 }));
