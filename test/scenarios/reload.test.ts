import assert from "node:assert/strict";
import { closeSync, openSync, renameSync, rmSync, writeSync } from "node:fs";
import { test } from "node:test";
import { untilLines, untilLogged, untilReplaced } from "../support/apps.ts";
import { scratch } from "../support/scratch.ts";

const says = (word) => `command = echo ${word} >>said; exec sleep 600\n`;

async function nextIteration(ctl) {
  const before = await ctl.status("app");
  process.kill(before.pid, "SIGKILL");
  return untilReplaced(ctl, "app", before);
}

test("an edit, in place or by rename, interrupts nothing and runs at the next iteration", async (t) => {
  const ctl = scratch(t, { "app.cfg": says("one") });
  await ctl("app", "-s");
  const { pid } = await ctl.status("app");
  ctl.write("app.cfg", `${says("two")}logfile = new.log`);
  const reloaded = await ctl.until("app", "has reloaded", ({ logfile }) => logfile.endsWith("new.log"));
  assert.equal(reloaded.pid, pid);
  await nextIteration(ctl);
  ctl.write("draft", says("three"));
  renameSync(ctl.path("draft"), ctl.path("app.cfg"));
  await nextIteration(ctl);
  assert.deepEqual(ctl.lines("said"), ["one", "two", "three"]);
});

test("a broken edit keeps the last good cfg, is logged once and shows in status", async (t) => {
  const ctl = scratch(t, { "app.cfg": says("one") });
  await ctl("app", "-s");
  ctl.write("app.cfg", `${says("two")}interval = soon`);
  await nextIteration(ctl);
  assert.match((await nextIteration(ctl)).cfg_error, /app\.cfg:2: `interval = soon` is not a duration/);
  assert.deepEqual(ctl.lines("said"), ["one", "one", "one"]);
  assert.equal((await ctl.log("app")).match(/is not a duration/g).length, 1);
  ctl.write("app.cfg", says("two"));
  await ctl.until("app", "has no error", (status) => status.cfg_error === null);
});

test("the first half of an edit is not used, though it is a valid cfg", async (t) => {
  const ctl = scratch(t, { "app.cfg": says("one") });
  await ctl("app", "-s");
  const fd = openSync(ctl.path("app.cfg"), "w");
  writeSync(fd, "command = echo half >>said");
  await nextIteration(ctl);
  writeSync(fd, "; echo whole >>said; exec sleep 600\n");
  closeSync(fd);
  await nextIteration(ctl);
  assert.deepEqual(ctl.lines("said"), ["one", "one", "half", "whole"]);
});

test("-b with a broken cfg leaves the app up, and the other flags still work", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = echo hi; exec sleep 600\nlogfile = app.log" });
  await ctl("app", "-s");
  const { pid } = await ctl.status("app");
  ctl.write("app.cfg", "comand = sleep 1");
  const { code, stderr } = await ctl.try("app", "-b");
  assert.equal(code, 2);
  assert.match(stderr, /app\.cfg:1: `comand` is not a key of ctl\. Write `command`\./);
  rmSync(ctl.path("app.cfg"));
  assert.equal((await ctl.status("app")).pid, pid);
  assert.match(await ctl("app", "-t"), /^hi\n/);
  assert.equal(await ctl("app", "-k"), "app stopped\n");
});

test("a waiting loop applies a new interval at once", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = echo >>runs\ninterval = 1h" });
  await ctl("app", "-s");
  await ctl.until("app", "waits", ({ state }) => state === "waiting");
  ctl.write("app.cfg", "command = echo >>runs\ninterval = 10ms");
  await untilLines(ctl, "runs", 3);
});

test("a new lockfile or kind needs a bounce, and status says so", async (t) => {
  const ctl = scratch(t, { "app.cfg": `${says("one")}lockfile = a.lock` });
  await ctl("app", "-s");
  ctl.write("app.cfg", "kind = queue");
  await untilLogged(ctl, "app", /the new `kind` is not in use yet/);
  ctl.write("app.cfg", `${says("one")}lockfile = b.lock`);
  await ctl.until("app", "asks for -b", (status) => /new `lockfile` .* -b/.test(status.cfg_error));
  assert.deepEqual([ctl.exists("a.lock"), ctl.exists("b.lock")], [true, false]);
  await ctl("app", "-b");
  assert.deepEqual([ctl.exists("a.lock"), ctl.exists("b.lock")], [false, true]);
  assert.equal((await ctl.status("app")).cfg_error, null);
});

test("-b rereads env_file and keeps the environment of -s, and -k -s takes a new one", async (t) => {
  const ctl = scratch(t, { "app.cfg": `${says("$WHO $WHAT")}env_file = .env`, ".env": "WHAT=old" });
  await ctl("app", "-s", { env: { WHO: "starter" } });
  ctl.write(".env", "WHAT=new");
  await ctl("app", "-b", { env: { WHO: "bouncer" } });
  await ctl("app", "-k", "-s", { env: { WHO: "other" } });
  assert.deepEqual(ctl.lines("said"), ["starter old", "starter new", "other new"]);
});

test("a shell cfg is sourced anew for each run", async (t) => {
  const cfg = `export WORD=$(cat word)\nCOMMAND='echo $WORD >>said; exec sleep 600'`;
  const ctl = scratch(t, { "app.cfg": cfg, word: "one" });
  await ctl("app", "-s");
  ctl.write("word", "two");
  await nextIteration(ctl);
  assert.deepEqual(ctl.lines("said"), ["one", "two"]);
});
