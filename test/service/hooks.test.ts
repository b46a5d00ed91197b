import assert from "node:assert/strict";
import { test } from "node:test";
import { untilLines, untilLogged, untilReplaced } from "../support/apps.ts";
import { scratch } from "../support/scratch.ts";

const tell = (hook) => `${hook} = echo "${hook} $CTL_APP $CTL_EXIT $CTL_REASON" >>events`;

test("the hooks run around each run, with its facts", async (t) => {
  const cfg = ["command = sleep 600", tell("before_start"), tell("after_stop")].join("\n");
  const ctl = scratch(t, { "app.cfg": cfg });
  await ctl("app", "-s");
  const first = await ctl.status("app");
  process.kill(first.pid, "SIGKILL");
  await untilReplaced(ctl, "app", first);
  await ctl("app", "-k");
  assert.deepEqual(ctl.lines("events"), [
    "before_start app  ",
    "after_stop app 137 was killed by SIGKILL",
    "before_start app  ",
    "after_stop app 143 was stopped",
  ]);
});

test("a failing before_start fails the run, and the command does not start", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = touch ran\nbefore_start = echo no migrations; exit 5" });
  const { code, stderr } = await ctl.try("app", "-s");
  assert.equal(code, 1);
  assert.match(stderr, /before_start exited with status 5.*\| no migrations/s);
  assert.ok(!ctl.exists("ran"));
});

test("on_failure runs once for a streak of crashes, and not for a stop", async (t) => {
  const cfg = `command = echo >>starts; [ -e well ] && exec sleep 600; exit 3\nrestart_delay = 5ms\n${tell("on_failure")}`;
  const ctl = scratch(t, { "app.cfg": cfg });
  await ctl.try("app", "-s");
  await untilLines(ctl, "starts", 5);
  ctl.write("well", "");
  await ctl.until("app", "runs", ({ state }) => state === "running");
  await ctl("app", "-k");
  assert.deepEqual(ctl.lines("events"), ["on_failure app 3 exited with status 3"]);
});

for (const hook of ["before_start", "after_stop", "on_failure"]) {
  test(`${hook} is ended at its time limit`, async (t) => {
    const ctl = scratch(t, {
      "app.cfg": `command = exit 1\nrestart = never\n${hook} = sleep 600\nhook_timeout = 200ms`,
    });
    assert.equal((await ctl.try("app", "-s")).code, 1);
    await untilLogged(ctl, "app", new RegExp(`${hook} timed out`));
    assert.deepEqual(ctl.processes(/sleep/), []);
  });
}
