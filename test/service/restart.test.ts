import assert from "node:assert/strict";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { untilLines, untilLogged } from "../support/apps.ts";
import { scratch } from "../support/scratch.ts";

const STAMP = "date +%s%3N >>starts";
const gaps = (ctl) => ctl.lines("starts").flatMap((at, index, all) => (index ? at - all[index - 1] : []));

for (const [runMs, runs] of [
  [50, 6],
  [2000, 4],
]) {
  test(`a crash every ${runMs} ms backs off`, async (t) => {
    const ctl = scratch(t, { "app.cfg": `command = ${STAMP}; sleep ${runMs / 1000}; exit 1` });
    await ctl.try("app", "-s");
    await untilLines(ctl, "starts", runs);
    const [, ...later] = gaps(ctl);
    later.forEach((gap, index) => assert.ok(gap >= runMs + 100 * 2 ** index - 5, `gaps of ${later}`));
  });
}

test("the first exit restarts at once, and the next waits no longer than the cap", async (t) => {
  const cfg = `command = ${STAMP}; exit 4\nrestart_delay = 3h\nrestart_delay_max = 1h`;
  const ctl = scratch(t, { "app.cfg": cfg });
  await ctl.try("app", "-s");
  const status = await ctl.until("app", "backs off", ({ state }) => state === "backoff");
  assert.equal(ctl.lines("starts").length, 2);
  assert.equal(Math.round((Date.parse(status.next_run) - Date.parse(status.since)) / 60_000), 60);
  assert.equal((await ctl.try("app", "--status")).code, 1);
  const again = await ctl.try("app", "-s");
  assert.equal(again.code, 1);
  assert.match(again.stderr, /exited with status 4.*keeps trying/);
});

test("an app that fails until its database returns recovers by itself", async (t) => {
  const ctl = scratch(t, { "app.cfg": `command = ${STAMP}; test -e database && exec sleep 600` });
  assert.equal((await ctl.try("app", "-s")).code, 1);
  await untilLines(ctl, "starts", 4);
  ctl.write("database", "");
  await ctl.until("app", "runs", ({ state, failing }) => state === "running" && !failing);
  await ctl("app", "--status");
});

test("a clean exit after a second is no part of a crash loop", async (t) => {
  const ctl = scratch(t, { "app.cfg": `command = ${STAMP}; sleep 1.05\nrestart_delay = 1h` });
  await ctl("app", "-s");
  await untilLines(ctl, "starts", 3);
  assert.equal((await ctl.status("app")).failing, null);
});

test("restart = never runs once, and a failure stays in status", async (t) => {
  const ctl = scratch(t, { "app.cfg": `command = ${STAMP}; exit 7\nrestart = never` });
  assert.equal((await ctl.try("app", "-s")).code, 1);
  const { state, last_exit: lastExit, lockfile } = await ctl.status("app");
  assert.deepEqual([state, lastExit.code, ctl.exists(lockfile)], ["failed", 7, false]);
  assert.equal(ctl.lines("starts").length, 1);
});

test("restart = on-failure goes on until a run succeeds", async (t) => {
  const ctl = scratch(t, { "app.cfg": `command = ${STAMP}; [ $(wc -l <starts) = 3 ]\nrestart = on-failure` });
  await ctl.try("app", "-s");
  await ctl.until("app", "has ended", ({ state }) => state === "stopped");
  assert.equal(ctl.lines("starts").length, 3);
  assert.equal((await ctl.try("app", "--status")).code, 3);
});

test("interval waits after each run", async (t) => {
  const ctl = scratch(t, { "app.cfg": `command = ${STAMP}\ninterval = 300ms` });
  assert.match(await ctl("app", "-s"), /ran once|started/);
  await untilLines(ctl, "starts", 3);
  assert.ok(gaps(ctl).every((gap) => gap >= 295));
  assert.equal((await ctl.status("app")).restarts, 0);
});

test("an interval past 24.8 days does not fire early", async (t) => {
  const ctl = scratch(t, { "app.cfg": `command = ${STAMP}\ninterval = 31 days` });
  await ctl("app", "-s");
  const { next_run: next } = await ctl.until("app", "waits", ({ state }) => state === "waiting");
  assert.equal(Math.round((Date.parse(next) - Date.now()) / 86_400_000), 31);
  await ctl("app", "-k");
  assert.equal(ctl.lines("starts").length, 1);
});

test("timeout ends a run, and that is a failure even if it exits 0", async (t) => {
  const cfg = "command = trap 'exit 0' TERM; sleep 600 & wait\ntimeout = 300ms\ninterval = 1h";
  const ctl = scratch(t, { "app.cfg": cfg });
  await ctl.try("app", "-s");
  await untilLogged(ctl, "app", /ctl: app timed out/);
  const status = await ctl.until("app", "waits", ({ state }) => state === "waiting");
  assert.deepEqual([status.last_exit.code, status.failing], [124, "timed out"]);
  assert.deepEqual(ctl.processes(/sleep/), []);
});

test("cron waits for its time, and makes up a missed run once", async (t) => {
  const ctl = scratch(t, { "app.cfg": `command = ${STAMP}\ncron = 0 2 1 1 *\ntz = Asia/Tokyo` });
  assert.match(await ctl("app", "-s"), /waits for its next run at \d+-12-31T17:00:00/);
  await ctl("app", "-k");
  assert.deepEqual(ctl.lines("starts"), []);

  const [schedule] = globSync(join(ctl.state, "apps/app/*/schedule.json"));
  const stored = JSON.parse(readFileSync(schedule, "utf8"));
  writeFileSync(schedule, JSON.stringify({ ...stored, at: stored.at - 3 * 366 * 86_400_000 }));
  await ctl("app", "-s");
  await ctl.until("app", "waits", ({ state }) => state === "waiting");
  await ctl("app", "-b");
  assert.equal(ctl.lines("starts").length, 1);
});
