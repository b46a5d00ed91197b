import assert from "node:assert/strict";
import { chmodSync, globSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { readProc } from "../support/processes.ts";
import { asRoot } from "../support/requires.ts";
import { CTL, scratch } from "../support/scratch.ts";

const environmentOf = (pid) =>
  Object.fromEntries(
    readProc(`${pid}/environ`)
      .split("\0")
      .map((pair) => pair.split(/=(.*)/s)),
  );

const descriptorsOf = (pid) =>
  readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));

test("the app inherits no stray descriptor and no ignored or blocked signal", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = sleep 600" });
  await ctl.exec("bash", ["-c", `trap '' HUP INT USR1; exec 3>stray 7>stray 40>stray; ${CTL} app -s`]);
  const { pid, loop_pid: loop } = await ctl.status("app");
  assert.deepEqual(readdirSync(`/proc/${pid}/fd`), ["0", "1", "2"]);
  assert.equal(descriptorsOf(pid)[0], "/dev/null");
  assert.ok(!descriptorsOf(loop).includes(ctl.path("stray")));
  const masks = readProc(`${pid}/status`).matchAll(/^Sig(?:Ign|Blk):\s*(\w+)/gm);
  // Signals 32 and 33 are the C library's own.
  assert.deepEqual(
    Array.from(masks, ([, mask]) => BigInt(`0x${mask}`) & ~(3n << 31n)),
    [0n, 0n],
  );
});

test("the app gets the caller's environment whole, and no Node flag of ctl's", async (t) => {
  const ctl = scratch(t, {
    "plain.cfg": "command = sleep 600",
    "shell.cfg": "command = true; exec sleep 600",
  });
  const caller = { "my.var": "1", NODE_OPTIONS: "--require=./the-app-alone.js", LOGFILE: "/x", APPNAME: "x" };
  for (const app of ["plain", "shell"]) {
    await ctl(app, "-s", { env: caller });
    const { pid, logfile, lockfile } = await ctl.status(app);
    const { CTL_MARK: _mark, SHLVL: _level, _: _last, "": _end, ...env } = environmentOf(pid);
    const own = { APPNAME: app, LOGFILE: logfile, LOCKFILE: lockfile, PWD: ctl.dir };
    assert.deepEqual(env, { ...ctl.env, ...caller, ...own });
  }
});

test("ctl works under cron's PATH, and prints no warning", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = sleep 600" });
  const { code, stderr } = await ctl.try("app", "-s", "-k", { env: { PATH: "/usr/bin:/bin" } });
  assert.deepEqual([code, stderr], [0, ""]);
});

test("state is private whatever the umask, and keeps no secret once the app has stopped", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = echo hi; sleep 600\nAPI_TOKEN = hunter2" });
  await ctl.exec("bash", ["-c", `umask 0; ${CTL} app -s`]);
  const entries = () => globSync("apps/**", { cwd: ctl.state }).map((path) => join(ctl.state, path));
  const open = [ctl.state, ...entries()].filter(
    (path) => !statSync(path).isSocket() && statSync(path).mode & 0o077,
  );
  assert.deepEqual(open, []);
  await ctl("app", "-k");
  assert.deepEqual(
    entries().filter((path) => statSync(path).isFile() && ctl.read(path).includes("hunter2")),
    [],
  );
});

test("another user can neither read the app's state nor stop it", asRoot, async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = echo private; exec sleep 600" });
  await ctl("app", "-s");
  const before = await ctl.status("app");
  chmodSync(ctl.base, 0o755);
  const other = { uid: 65534, gid: 65534 };
  assert.equal((await ctl.exec("cat", ["app.cfg"], other)).code, 0);
  assert.match((await ctl.exec("ls", [dirname(before.lockfile)], other)).stderr, /Permission denied/);
  for (const flag of ["-t", "--status", "-k"]) {
    const { code, stdout } = await ctl.exec("bash", [CTL, "app", flag], other);
    assert.deepEqual([code === 0, stdout], [false, ""]);
  }
  assert.equal((await ctl.status("app")).pid, before.pid);
});
