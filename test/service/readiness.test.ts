import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { test } from "node:test";
import { awaitFile, fetchText, untilReplaced, WEB_SERVER } from "../support/apps.ts";
import { freePort } from "../support/processes.ts";
import { scratch } from "../support/scratch.ts";

const CHECKS = ["port $PORT", "http://127.0.0.1:$PORT/", "log ^listen.ng", "run grep -q ^listening $LOGFILE"];

for (const check of CHECKS) {
  test(`-s waits for \`ready = ${check}\``, async (t) => {
    const port = await freePort();
    const cfg = `command = node server.cjs\nready = ${check}\nPORT = ${port}\nGATE = gate`;
    const ctl = scratch(t, { "web.cfg": cfg, "server.cjs": WEB_SERVER });
    const start = ctl.spawn("web", "-s");
    await ctl.until("web", "has a process", ({ pid }) => pid);
    assert.equal((await ctl.status("web")).state, "starting");
    assert.equal(start.stdout, "");
    ctl.write("gate", "");
    assert.match((await start.done).stdout, /^web is ready/);
    assert.ok(await fetchText(port));
  });
}

test("a port that another program had open does not count as ready", async (t) => {
  const port = await freePort();
  const other = createServer((socket) => socket.destroy()).listen(port, "127.0.0.1");
  t.after(() => other.close());
  const ctl = scratch(t, { "web.cfg": `command = sleep 600\nready = port ${port}\nready_timeout = 300ms` });
  const { code, stderr } = await ctl.try("web", "-s");
  assert.equal(code, 1);
  assert.match(stderr, /not ready after 300ms.*was open before the start/);
});

test("a line that an earlier run logged does not count as ready", async (t) => {
  const cfg = "command = [ -e quiet ] || echo up; sleep 600\nready = log up\nready_timeout = 500ms";
  const ctl = scratch(t, { "web.cfg": cfg });
  await ctl("web", "-s");
  ctl.write("quiet", "");
  assert.match((await ctl.try("web", "-b")).stderr, /is not ready after 500ms/);
});

test("an app that is ready late makes -s fail with its output, and then runs", async (t) => {
  const cfg = `command = echo warming; ${awaitFile("gate")}; echo up; sleep 600\nready = log up\nready_timeout = 300ms`;
  const ctl = scratch(t, { "web.cfg": cfg });
  const { code, stderr } = await ctl.try("web", "-s");
  assert.equal(code, 1);
  assert.match(stderr, /keeps trying.*\n {2}\| warming/);
  assert.equal((await ctl.try("web", "--status")).code, 1);
  ctl.write("gate", "");
  await ctl.until("web", "runs", ({ state, failing }) => state === "running" && !failing);
});

test("three failed health checks in a row restart the app", async (t) => {
  const port = await freePort();
  const cfg = `command = node server.cjs\nready = port $PORT\nhealth = http://127.0.0.1:$PORT\nhealth_interval = 50ms\nPORT = ${port}`;
  const ctl = scratch(t, { "web.cfg": cfg, "server.cjs": WEB_SERVER });
  await ctl("web", "-s");
  const first = await ctl.status("web");
  ctl.write("sick", "");
  await ctl.until("web", "restarts", ({ restarts }) => restarts > 0);
  rmSync(ctl.path("sick"));
  const second = await untilReplaced(ctl, "web", first);
  assert.match(second.last_exit.reason, /failed its health check .* 3 times in a row/);
});

test("failed health checks that are not in a row restart nothing", async (t) => {
  const check = "run echo >>checks; [ $(($(wc -l <checks) % 3)) = 0 ]";
  const ctl = scratch(t, { "web.cfg": `command = sleep 600\nhealth = ${check}\nhealth_interval = 10ms` });
  await ctl("web", "-s");
  const { restarts } = await ctl.until("web", "was checked often", () => ctl.lines("checks").length > 12);
  assert.equal(restarts, 0);
});

test("a tree past max_memory is restarted", async (t) => {
  const hog = "globalThis.kept = Buffer.alloc(300e6, 1); setInterval(() => {}, 1e6)";
  const ctl = scratch(t, { "hog.cfg": "command = node hog.js & wait\nmax_memory = 200MB", "hog.js": hog });
  await ctl.try("hog", "-s");
  const status = await ctl.until("hog", "restarts", ({ restarts }) => restarts > 0);
  assert.match(status.last_exit.reason, /past its max_memory of 200MB/);
});
