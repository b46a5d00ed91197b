import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { scratch } from "../support/scratch.ts";

const CFG = "command = sleep 600";

test("an unknown app exits 2 and lists the known ones", async (t) => {
  const ctl = scratch(t, { "web.cfg": CFG, "apps/db.cfg": CFG });
  for (const flag of ["-s", "-k", "-t", "--status"]) {
    const { code, stderr } = await ctl.try("wbe", flag);
    assert.equal(code, 2);
    assert.match(stderr, /^wbe: there is no such app\. Name one of web, db, jobs, queue, dashboard,/);
  }
});

test("a name is looked for here, in apps, and in the user's folder, in that order", async (t) => {
  const ctl = scratch(t);
  for (const cfg of [join(ctl.home, ".config/ctl/web.cfg"), ctl.path("apps/web.cfg"), ctl.path("web.cfg")]) {
    ctl.write(cfg, CFG);
    assert.equal((await ctl.status("web")).cfg, cfg);
  }
});

test("two folders may each have a web, and from elsewhere the name must be one app's", async (t) => {
  const ctl = scratch(t, { "one/web.cfg": CFG, "two/web.cfg": CFG });
  await ctl("web", "-s", { cwd: "one" });
  const first = await ctl.status("web");
  assert.equal(first.state, "running");
  await ctl("two/web", "-s");
  assert.notEqual((await ctl.status("web", { cwd: "two" })).pid, first.pid);
  const { code, stderr } = await ctl.try("web", "-k");
  assert.equal(code, 2);
  assert.ok(stderr.includes(ctl.path("one/web.cfg")) && stderr.includes(ctl.path("two/web.cfg")));
});
