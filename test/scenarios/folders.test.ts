import assert from "node:assert/strict";
import { cpSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { awaitFile, EXCLUSIVE, untilGone, untilLogged, untilReplaced } from "../support/apps.ts";
import { isRunning } from "../support/processes.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const remove = (path) => rmSync(path, { recursive: true, maxRetries: 5 });

/** The guard lies outside all that these tests remove. */
function site(t, more = "") {
  const ctl = scratch(t, {
    "site/app.cfg": `command = ./run\nGUARD = ~/guard\n${more}`,
    "site/run": EXCLUSIVE,
  });
  ctl.overlapped = () => ctl.exists(join(ctl.home, "guard.overlaps"));
  return ctl;
}

test("with its folder deleted, the app runs on and can be stopped by name", async (t) => {
  const ctl = site(t);
  await ctl("site/app", "-s");
  const { pid } = await ctl.status("app");
  remove(ctl.path("site"));
  assert.equal((await ctl.until("app", "misses its cfg", (status) => status.cfg_error)).pid, pid);
  assert.equal((await ctl.try("app", "-b")).code, 2);
  assert.equal(await ctl("app", "-k"), "app stopped\n");
});

test("deleting a folder that holds the lockfile stops the app, and the folder stays gone", async (t) => {
  const ctl = site(t, "lockfile = app.lock\nlogfile = logs/app.log");
  await ctl("site/app", "-s");
  const { loop_pid: loop } = await ctl.status("app");
  remove(ctl.path("site"));
  await untilGone(loop);
  assert.ok(!ctl.exists("site"));
});

test("with its folder replaced, it is the same app, and its next run is in the new one", async (t) => {
  const ctl = site(t);
  await ctl("site/app", "-s");
  const before = await ctl.status("app");
  renameSync(ctl.path("site"), ctl.path("old"));
  cpSync(ctl.path("old"), ctl.path("site"), { recursive: true });
  assert.match(await ctl("site/app", "-s"), /already running/);
  process.kill(before.pid, "SIGKILL");
  await untilReplaced(ctl, "site/app", before);
  assert.deepEqual([ctl.lines("old/starts").length, ctl.lines("site/starts").length], [1, 2]);
  assert.ok(!ctl.overlapped());
});

test("a log folder that was removed is made anew", async (t) => {
  const ctl = scratch(t, {
    "app.cfg": `command = ${awaitFile("go")}; echo on; sleep 600\nlogfile = a/b/app.log`,
  });
  await ctl("app", "-s");
  remove(ctl.path("a"));
  ctl.write("go", "");
  await until("the log is back", () => ctl.read("a/b/app.log") === "on\n");
});

test("removing the state folder removes the default lockfile, and a start at once gives one copy", async (t) => {
  const ctl = site(t);
  await ctl("site/app", "-s");
  const { pid } = await ctl.status("app");
  remove(ctl.state);
  assert.match(await ctl("site/app", "-s"), /^app started/);
  assert.ok(!isRunning(pid) && !ctl.overlapped());
  assert.equal((await ctl.status("app")).state, "running");
});

test("with the lockfile elsewhere, a removed state folder is made anew and the app runs on", async (t) => {
  const ctl = site(t, "lockfile = app.lock");
  await ctl("site/app", "-s");
  const { pid } = await ctl.status("app");
  remove(ctl.state);
  assert.equal(await ctl("site/app", "-s"), `app is already running (pid ${pid})\n`);
  await ctl("site/app", "-b", "-k");
  assert.ok(!ctl.overlapped());
  assert.deepEqual(ctl.processes(), []);
});

test("repointing `current` disturbs nothing, and a bounce runs the new release with the same log", async (t) => {
  const release = (name) => ({
    [`${name}/app.cfg`]: "command = cat name; exec sleep 600",
    [`${name}/name`]: `${name}\n`,
  });
  const ctl = scratch(t, { ...release("v1"), ...release("v2") });
  symlinkSync("v1", ctl.path("current"));
  await ctl("app", "-s", { cwd: "current" });
  const before = await ctl.status("current/app");
  assert.match(await ctl("v1/app", "-s"), /already running/);

  symlinkSync("v2", ctl.path("next"));
  renameSync(ctl.path("next"), ctl.path("current"));
  assert.match(await ctl("current/app", "-s"), /already running/);
  process.kill(before.pid, "SIGKILL");
  await untilReplaced(ctl, "current/app", before);
  await ctl("current/app", "-b");
  assert.match(await untilLogged(ctl, "current/app", /^v2$/m), /^v1\n.*\nv1\nv2\n$/);
  assert.equal(ctl.processes(/^sleep/).length, 1);
});

test("starts at once through two paths to one cfg give one copy", async (t) => {
  const ctl = site(t);
  symlinkSync("site", ctl.path("alias"));
  await Promise.all(["site", "alias", "site", "alias"].map((folder) => ctl(`${folder}/app`, "-s")));
  assert.equal(ctl.lines("site/starts").length, 1);
});
