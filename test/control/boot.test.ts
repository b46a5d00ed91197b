// crontab and systemctl are stand-ins, and a private mount namespace decides whether systemd seems to run.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { test } from "node:test";
import { needsNamespaces, requiresProgram } from "../support/requires.ts";
import { CTL, scratch } from "../support/scratch.ts";

const namespaces = needsNamespaces();
const SECRET = "hunter2-hunter2";

const CRONTAB = `#!/bin/sh
if [ "$1" = - ]; then cat >"$TEST_SCRATCH/work/crontab"
else cat "$TEST_SCRATCH/work/crontab" 2>/dev/null || { echo no crontab for you >&2; exit 1; }
fi`;

const SYSTEMCTL = `#!/bin/bash
cd "$TEST_SCRATCH/work"; echo "$*" >>systemctl.calls
[[ $1 == start ]] || exit 0
eval "setsid -f $(sed -n 's/^ExecStart=//p' "units/$2") </dev/null >/dev/null 2>&1"`;

function machine(t, { systemd }) {
  const files = { "bin/crontab": CRONTAB, "bin/systemctl": SYSTEMCTL, "units/.keep": "" };
  const ctl = scratch(t, { ...files, "my site/web.cfg": `command = sleep 600\nDB_PASSWORD = ${SECRET}` });
  const mounts = `mount -t tmpfs none /run${systemd ? "; mkdir -p /run/systemd/system; mount --bind units /etc/systemd/system" : ""}`;
  const env = { PATH: `${ctl.path("bin")}:${ctl.env.PATH}`, API_TOKEN: SECRET };
  async function call(flag, prefix = []) {
    const args = ["-rm", "sh", "-ec", `${mounts}; exec "$@"`, "sh", ...prefix, CTL, "my site/web", flag];
    const { code, stdout, stderr } = await ctl.exec("unshare", args, { env });
    assert.equal(code, 0, stderr);
    return stdout;
  }
  return { ctl, call };
}

test("without systemd, --boot adds one crontab line, which starts the app", namespaces, async (t) => {
  const { ctl, call } = machine(t, { systemd: false });
  ctl.write("crontab", "0 1 * * * backup\n");
  await call("--boot");
  const said = await call("--boot");
  const [theirs, ours, ...more] = ctl.lines("crontab");
  assert.deepEqual([theirs, more], ["0 1 * * * backup", []]);
  assert.ok(said.includes(ours));
  const variables = ctl.read(globSync(`${ctl.state}/apps/web/*/boot.env`)[0]);
  assert.ok(variables.includes(ctl.path("bin")) && !(variables + ours).includes(SECRET));

  const asCron = [
    "-i",
    "PATH=/usr/bin:/bin",
    `TEST_SCRATCH=${ctl.base}`,
    "sh",
    "-c",
    ours.replace("@reboot ", ""),
  ];
  assert.equal((await ctl.exec("env", asCron, { cwd: "/" })).code, 0);
  assert.equal((await ctl.status("my site/web")).state, "running");

  await call("--no-boot");
  assert.deepEqual(ctl.lines("crontab"), [theirs]);
});

const withSystemd = { skip: namespaces.skip || requiresProgram("systemd-analyze").skip };

test("with systemd, --boot writes a valid unit, and -s, -b and -k work with it", withSystemd, async (t) => {
  const { ctl, call } = machine(t, { systemd: true });
  assert.match(await call("--boot"), /Wrote and enabled \/etc\/systemd\/system\/ctl-web-\w+\.service/);
  const [unit] = globSync(ctl.path("units/*.service"));
  const text = ctl.read(unit);
  assert.ok(text.includes(`PATH=${ctl.path("bin")}`) && !text.includes(SECRET));
  const verified = await ctl.exec("systemd-analyze", ["verify", unit]);
  assert.deepEqual([verified.code, verified.stderr.includes("ctl-web")], [0, false], verified.stderr);

  await call("-s");
  assert.match(ctl.read("systemctl.calls"), /^enable ctl-web.*^start ctl-web/ms);
  const [foreground] = ctl.processes(/^ctl --run web/);
  await call("-b");
  assert.equal((await ctl.status("my site/web")).loop_pid, foreground);
  await call("-k");
  assert.deepEqual(ctl.processes(), []);

  await call("--no-boot");
  assert.ok(!ctl.exists(unit));
  assert.match(ctl.read("systemctl.calls"), /^disable ctl-web/m);
});

test("for an ordinary user, --boot writes a user's unit and turns on lingering", withSystemd, async (t) => {
  const { ctl, call } = machine(t, { systemd: true });
  ctl.write("bin/loginctl", '#!/bin/sh\necho "$*" >"$TEST_SCRATCH/work/loginctl.calls"');
  const asUser = ["unshare", "--map-user=65534"];
  assert.match(await call("--boot", asUser), /Turned on lingering for nobody/);
  assert.equal(ctl.read("loginctl.calls"), "enable-linger nobody\n");
  assert.match(ctl.read("systemctl.calls"), /^--user enable ctl-web/m);
  const [unit] = globSync(`${ctl.home}/.config/systemd/user/*.service`);
  assert.match(ctl.read(unit), /^WantedBy=default\.target$/m);
  assert.equal((await ctl.exec("systemd-analyze", ["verify", unit])).code, 0);
  await call("--no-boot", asUser);
  assert.ok(!ctl.exists(unit));
});
