import assert from "node:assert/strict";
import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { EXCLUSIVE, fetchText, parentOf, untilGone, untilReplaced, WEB_SERVER } from "../support/apps.ts";
import { freePort, isRunning } from "../support/processes.ts";
import { requiresProgram } from "../support/requires.ts";
import { CTL, ROOT, scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const SERVERS = { node: "node server.cjs", python3: "python3 -m http.server --bind 127.0.0.1 $PORT" };

for (const [program, command] of Object.entries(SERVERS)) {
  test(
    `a ${program} server is started, bounced, revived and stopped`,
    requiresProgram(program),
    async (t) => {
      const port = await freePort();
      const cfg = `command = ${command}\nready = port $PORT\nPORT = ${port}`;
      const ctl = scratch(t, { "web.cfg": cfg, "server.cjs": WEB_SERVER });

      assert.match(await ctl("web", "-s"), /^web is ready \(pid \d+\)\n$/);
      assert.ok(await fetchText(port));
      const first = await ctl.status("web");
      assert.equal(parentOf(first.pid), first.loop_pid, "no shell is left in between");

      await ctl("web", "-b");
      assert.ok(await fetchText(port));
      const second = await ctl.status("web");
      assert.ok(!isRunning(first.pid) && isRunning(second.pid));

      process.kill(second.pid, "SIGKILL");
      const third = await untilReplaced(ctl, "web", second);
      assert.ok(await fetchText(port));
      assert.equal(third.restarts, 1);
      assert.deepEqual([third.last_exit.code, third.last_exit.signal], [137, "SIGKILL"]);

      assert.equal(await ctl("web", "-k"), "web stopped\n");
      assert.equal(await fetchText(port), undefined);
      assert.deepEqual(ctl.processes(), []);
      assert.ok(!ctl.exists(third.lockfile));
    },
  );
}

test("the shipped hello app starts and shows its log", async (t) => {
  const ctl = scratch(t);
  assert.match(await ctl("apps/hello", "-s", "-t", { cwd: ROOT }), /^hello started \(pid \d+\)\n.*hello/is);
});

test("twenty starts at once give one app", async (t) => {
  const ctl = scratch(t, { "one.cfg": "command = ./run", run: EXCLUSIVE });
  const answers = await Promise.all(Array.from({ length: 20 }, () => ctl("one", "-s")));
  const { pid } = await ctl.status("one");
  for (const answer of answers) assert.match(answer, new RegExp(`\\(pid ${pid}\\)`));
  assert.deepEqual(ctl.lines("starts"), [`${pid}`]);
});

test("removing the lockfile stops the app and its loop", async (t) => {
  const ctl = scratch(t, { "one.cfg": "command = sleep 600\nlockfile = run/one.lock" });
  await ctl("one", "-s");
  const { pid, loop_pid: loop } = await ctl.status("one");
  rmSync(ctl.path("run/one.lock"));
  await Promise.all([untilGone(pid), untilGone(loop)]);
  assert.equal((await ctl.try("one")).code, 3);
});

test("removing the lockfile and starting at once never gives two", async (t) => {
  const ctl = scratch(t, { "one.cfg": "command = ./run\nlockfile = one.lock", run: EXCLUSIVE });
  await ctl("one", "-s");
  for (let round = 0; round < 5; round++) {
    rmSync(ctl.path("one.lock"));
    assert.match(await ctl("one", "-s"), /^one started/);
  }
  assert.equal(ctl.lines("starts").filter(isRunning).length, 1);
  assert.ok(!ctl.exists("guard.overlaps"));
});

test("a lockfile that something else made stops -s until -k clears it", async (t) => {
  const ctl = scratch(t, { "one.cfg": "command = sleep 600\nlockfile = one.lock", "one.lock": "" });
  const { code, stderr } = await ctl.try("one", "-s");
  assert.equal(code, 1);
  assert.match(stderr, /one\.lock: this lockfile exists, and ctl did not make it\. .*`ctl one -k`/);
  assert.match(await ctl("one", "-k", "-s"), /one started/);
});

test("two apps cannot share a lockfile", async (t) => {
  const cfg = "command = sleep 600\nlockfile = shared.lock";
  const ctl = scratch(t, { "a.cfg": cfg, "b.cfg": cfg });
  await ctl("a", "-s");
  assert.match((await ctl.try("b", "-s")).stderr, /belongs to another app/);
  assert.match((await ctl.try("b", "-k")).stderr, /belongs to .*a\.cfg, which is running/);
  assert.ok(ctl.exists("shared.lock"));
});

test("a missing program makes -s exit 1 and say so", async (t) => {
  const ctl = scratch(t, { "web.cfg": "command = no-such-program --port 1" });
  const { code, stdout, stderr } = await ctl.try("web", "-s");
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, /^web: could not start: no-such-program: command not found\. The loop keeps trying/);
});

for (const status of [0, 3]) {
  test(`a program that exits ${status} at once makes -s exit 1 and show its output`, async (t) => {
    const ctl = scratch(t, { "web.cfg": `command = echo no database >&2; exit ${status}` });
    const { code, stderr } = await ctl.try("web", "-s");
    assert.equal(code, 1);
    assert.match(stderr, new RegExp(`^web: exited with status ${status}.*\\| no database`, "s"));
    await ctl.until("web", "backs off", ({ state }) => state === "backoff");
    assert.equal((await ctl.try("web", "-s")).code, 1);
  });
}

test("a program that fails only after loading is no success", async (t) => {
  const ctl = scratch(t, { "web.cfg": "command = node server.cjs", "server.cjs": `require("absent")` });
  const { code, stderr } = await ctl.try("web", "-s");
  assert.equal(code, 1);
  assert.match(stderr, /Cannot find module 'absent'/);
});

test("starting a running app and killing a stopped one change nothing", async (t) => {
  const ctl = scratch(t, { "web.cfg": "command = sleep 600" });
  assert.equal(await ctl("web", "-k"), "web is not running\n");
  assert.match(await ctl("web", "-b"), /^web started/);
  const { pid } = await ctl.status("web");
  assert.equal(await ctl("web", "--start"), `web is already running (pid ${pid})\n`);
});

test("the app outlives the terminal that started it", requiresProgram("tmux"), async (t) => {
  const ctl = scratch(t, { "web.cfg": "command = sleep 600" });
  const tmux = (...args) => ctl.exec("tmux", ["-S", join(ctl.base, "tmux"), ...args]);
  await tmux("new-session", "-d", `${CTL} web -s -f`);
  const before = await ctl.until("web", "runs", ({ state }) => state === "running");
  await until("-f runs", () => ctl.processes(/ctl\.cjs .* -f$/).length > 0);
  await tmux("kill-server");
  await until("-f has gone", () => ctl.processes(/ctl\.cjs .* -f$/).length === 0);
  const after = await ctl.status("web");
  assert.deepEqual([after.state, after.pid, after.loop_pid], ["running", before.pid, before.loop_pid]);
});

test("a link or a copy that is named after an app controls that app", async (t) => {
  const cfg = "command = sleep 600";
  const ctl = scratch(t, { "site/linked.cfg": cfg, "site/copied.cfg": cfg, "linked.cfg": "command = false" });
  symlinkSync(CTL, ctl.path("site/linked"));
  cpSync(CTL, ctl.path("site/copied"));
  for (const name of ["linked", "copied"]) {
    assert.match((await ctl.exec(`site/${name}`, ["-s"])).stdout, new RegExp(`^${name} started`));
    assert.equal((await ctl.status(`site/${name}`)).state, "running");
    assert.equal((await ctl.exec(`site/${name}`, ["-k"])).stdout, `${name} stopped\n`);
  }
});

test("paths with spaces and accents work", async (t) => {
  const ctl = scratch(t, {
    "mon café/été app.cfg": `command = "./démarrer ici.sh"\nlogfile = mes journaux/été.log`,
    "mon café/démarrer ici.sh": `#!/bin/sh\necho "$APPNAME à $PWD"\nexec sleep 600`,
  });
  const options = { env: { CTL_HOME: join(ctl.base, "état de ctl", "x".repeat(100)) } };
  await ctl("mon café/été app", "-s", "-b", "-k", options);
  const line = `été app à ${ctl.path("mon café")}\n`;
  assert.ok(ctl.read("mon café/mes journaux/été.log").startsWith(line + line));
});
