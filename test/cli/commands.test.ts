import assert from "node:assert/strict";
import { test } from "node:test";
import manifest from "../../package.json" with { type: "json" };
import { untilLogged } from "../support/apps.ts";
import { requiresProgram } from "../support/requires.ts";
import { CTL, scratch } from "../support/scratch.ts";

test("--init writes a cfg that runs the words as given, and never overwrites", async (t) => {
  const ctl = scratch(t);
  await ctl("app", "--init", "--", "sh", "-c", 'echo "$0"; sleep 600', "it's $HOME; #1");
  await ctl("app", "--start");
  await untilLogged(ctl, "app", /^it's \$HOME; #1$/m);
  const written = ctl.read("app.cfg");
  assert.equal((await ctl.try("app", "--init", "--", "true")).code, 2);
  assert.equal(ctl.read("app.cfg"), written);
});

test("--check prints what the cfg resolves to, less secrets, and starts nothing", async (t) => {
  const ctl = scratch(t, {
    "app.cfg":
      "command = touch ran\nenv_file = .env\nlogfile = ~/a.log\nPORT = 80\nAPI_KEY = hunter2\nURL = pg://me:hunter2@db/x",
    ".env": "PLAIN=hunter2",
  });
  const shown = JSON.parse(await ctl("app", "--check", "--json"));
  assert.equal(shown.logfile, `${ctl.home}/a.log`);
  assert.deepEqual(shown.env, { PORT: "80", API_KEY: "***", URL: "pg://me:***@db/x", PLAIN: "***" });
  assert.doesNotMatch(await ctl("app", "--check"), /hunter2/);
  assert.ok(!ctl.exists("ran") && !ctl.exists(ctl.state));
});

test("status has the fields of the contract, and exits 0 running and 3 stopped", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = sleep 600" });
  assert.equal((await ctl.try("app")).code, 3);
  await ctl("app", "-s");
  assert.match(await ctl("app"), /^app: running for /);
  const status = await ctl.status("app");
  const fields =
    "app kind state pid loop_pid since restarts last_exit cfg cfg_error logfile lockfile cpu memory";
  assert.deepEqual(
    fields.split(" ").filter((field) => !(field in status)),
    [],
  );
  assert.ok(status.memory > 100_000);
});

test("the table lists the apps here, and those running elsewhere", async (t) => {
  const ctl = scratch(t, {
    "here.cfg": "command = true",
    "bad.cfg": "command = x\nuser = y",
    "far/away.cfg": "command = sleep 600",
  });
  await ctl("far/away", "-s");
  const [header, ...rows] = (await ctl()).trimEnd().split("\n");
  assert.match(header, /^APP +KIND +STATE +PID/);
  assert.deepEqual(
    rows.map((row) => row.split(/ {2,}/).slice(0, 3).join()),
    ["bad,-,stopped (cfg error)", "here,service,stopped", "away,service,running"],
  );
});

test("flags run in order and stop at the first failure", async (t) => {
  const ctl = scratch(t, { "good.cfg": "command = seq 20; sleep 600", "bad.cfg": "command = exit 1" });
  assert.match(await ctl("good", "-s", "-t", "-n", "2", "-k"), /^good started .*\n19\n20\ngood stopped\n$/);
  assert.equal((await ctl.try("bad", "-s", "-k")).code, 1);
  assert.notEqual((await ctl.status("bad")).state, "stopped");
});

test("a wrong call exits 2 with one line", async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = true" });
  for (const call of [
    "app -x",
    "app -t -n many",
    "-s",
    "app restart",
    "app -s other",
    "--all --check",
    "--link",
  ]) {
    const { code, stdout, stderr } = await ctl.try(...call.split(" "));
    assert.deepEqual([code, stdout], [2, ""], call);
    assert.match(stderr, /^\S+: .+\. .+\.\n$/);
  }
});

test("-h and --version", async (t) => {
  const ctl = scratch(t);
  assert.match(await ctl("-h"), /ctl APP -b, --bounce/);
  assert.equal(await ctl("--version"), `ctl ${manifest.version}\n`);
});

test("colour is for a terminal alone, and NO_COLOR turns it off", requiresProgram("script"), async (t) => {
  const ctl = scratch(t, { "app.cfg": "command = true" });
  const onTerminal = async (env) =>
    (await ctl.exec("script", ["-qec", CTL, "/dev/null"], { env: { TERM: "xterm", ...env } })).stdout;
  assert.ok((await onTerminal({})).includes("\x1b["));
  assert.ok(!(await onTerminal({ NO_COLOR: "1" })).includes("\x1b["));
  assert.ok(!(await ctl()).includes("\x1b["));
});
