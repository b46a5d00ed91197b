import assert from "node:assert/strict";
import { test } from "node:test";
import { awaitFile, untilPrinted } from "../support/apps.ts";
import { scratch } from "../support/scratch.ts";

const cfgOf = (needs, first = "true") =>
  `command = ${first}; echo +$APPNAME >>events; echo hi from $APPNAME; sleep 600
ready = log hi from
after_stop = echo -$APPNAME >>events
needs = ${needs}`;

const STACK = { "a-web.cfg": cfgOf("cache"), "cache.cfg": cfgOf("db"), "db.cfg": cfgOf("") };

test("what an app needs is started, and ready, first", async (t) => {
  const ctl = scratch(t, STACK);
  await ctl(ctl.path("a-web"), "-s", { cwd: "/" });
  assert.deepEqual(ctl.lines("events"), ["+db", "+cache", "+a-web"]);
  await ctl("a-web", "-k");
  assert.equal((await ctl.status("db")).state, "running");
});

test("an app whose need fails is not started", async (t) => {
  const ctl = scratch(t, { ...STACK, "db.cfg": "command = exit 9" });
  const { code, stderr } = await ctl.try("a-web", "-s");
  assert.equal(code, 1);
  assert.match(stderr, /needs db, which exited with status 9/);
  assert.deepEqual(ctl.lines("events"), []);
});

test("a cycle and an unknown need are refused by name, before anything starts", async (t) => {
  const ctl = scratch(t, { ...STACK, "db.cfg": cfgOf("a-web") });
  for (const call of [
    ["a-web", "-s"],
    ["a-web", "--check"],
    ["--all", "-s"],
  ]) {
    const { code, stderr } = await ctl.try(...call);
    assert.equal(code, 2);
    assert.match(stderr, /cycle: a-web -> cache -> db -> a-web/);
  }
  ctl.write("db.cfg", cfgOf("disk"));
  assert.match((await ctl.try("a-web", "-s")).stderr, /db\.cfg: needs disk: there is no such app/);
  assert.deepEqual(ctl.processes(), []);
});

test("--all starts in order, stops in reverse, and passes over another program's cfg", async (t) => {
  const ctl = scratch(t, { ...STACK, "setup.cfg": "[metadata]\nname = tool\n[tool]\ntimeout = 3" });
  await ctl("--all", "-s");
  const follower = ctl.spawn("--all", "-f");
  await untilPrinted(follower, /^a-web \| hi from a-web$/m);
  await untilPrinted(follower, /^db {4}\| hi from db$/m);
  await ctl("--all", "-k");
  assert.deepEqual(ctl.lines("events"), ["+db", "+cache", "+a-web", "-a-web", "-cache", "-db"]);
});

test("--all starts independent apps side by side, and -b bounces each", async (t) => {
  const meet = (own, other) => cfgOf("", `touch ${own}; ${awaitFile(other)}`);
  const ctl = scratch(t, { "apps/x.cfg": meet("x", "y"), "apps/y.cfg": meet("y", "x") });
  await ctl("--all", "-s");
  const before = JSON.parse(await ctl("--json"));
  await ctl("--all", "-b");
  const after = JSON.parse(await ctl("--json"));
  assert.deepEqual(
    after.map(({ app, state }) => `${app} ${state}`),
    ["x running", "y running"],
  );
  assert.equal(new Set([...before, ...after].map(({ pid }) => pid)).size, 4);
});
