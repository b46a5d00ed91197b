import assert from "node:assert/strict";
import { globSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { untilLines, untilPrinted, untilReplaced } from "../support/apps.ts";
import { isRunning } from "../support/processes.ts";
import { requiresProgram } from "../support/requires.ts";
import { CTL, scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const CFG = `#!/bin/ksh
BASE=$(pwd)
export LOGFILE=$BASE/log/\${APPNAME}_\`date +%Y%m%d_%H%M%S\`.log
export LOCKFILE=$BASE/\${APPNAME}.lock
export EXECFILE=$BASE/\${APPNAME}.sh
export SLEEP_INTERVAL=0.1
TIMEOUT=whatever
`;

const SCRIPT = `#!/bin/ksh
APPNAME=poller
. ./poller.cfg
[[ -f $LOCKFILE ]] && { print "already locked" >>events; exit 1; }
trap 'print signalled >>events; exit 1' TERM
touch $LOCKFILE
print "began $$" >>events
while [[ -f $LOCKFILE ]]; do
  print "tick $$" >>$LOGFILE
  sleep $SLEEP_INTERVAL
done
print "ended $$" >>events
`;

const ksh = requiresProgram("ksh");

function folder(t, files = {}) {
  const ctl = scratch(t, { "poller.cfg": CFG, "poller.sh": SCRIPT, ...files });
  symlinkSync(CTL, ctl.path("poller"));
  return ctl;
}

test("a self-locking folder works unchanged under all six flags", ksh, async (t) => {
  const ctl = folder(t, { "log/poller_20200101_000000.log": "old\n", "log/other_20990101_000000.log": "" });
  utimesSync(ctl.path("log/poller_20200101_000000.log"), 1, 1);
  const poller = async (flag) => {
    const { code, stdout, stderr } = await ctl.exec("./poller", [flag]);
    assert.equal(code, 0, stderr);
    return stdout;
  };
  assert.match(await poller("-h"), /--bounce/);
  assert.match(await poller("-s"), /^poller started/);
  assert.ok(ctl.exists("poller.lock"));
  const { pid: first } = await ctl.status("poller");
  await until("-t shows the newest log", async () => (await poller("-t")).startsWith(`tick ${first}\n`));

  const follower = ctl.begin("./poller", ["-f"]);
  await untilPrinted(follower, new RegExp(`tick ${first}`));
  await until("the log's name would differ", async () => {
    const now = (await ctl.exec("date", ["+%H%M%S"])).stdout.trim();
    return globSync(`log/poller_*_${now}.log`, { cwd: ctl.dir }).length === 0;
  });
  await poller("-b");
  const { pid: second } = await ctl.status("poller");
  await untilPrinted(follower, new RegExp(`tick ${second}`));

  await poller("-k");
  assert.deepEqual(ctl.lines("events"), [
    `began ${first}`,
    `ended ${first}`,
    `began ${second}`,
    `ended ${second}`,
  ]);
  assert.ok(!ctl.exists("poller.lock"));
  assert.match(await poller("-t"), new RegExp(`tick ${second}\n$`));
});

test("a script that was killed comes back, though it left its lockfile", ksh, async (t) => {
  const ctl = folder(t);
  await ctl("poller", "-s");
  const before = await ctl.status("poller");
  process.kill(before.pid, "SIGKILL");
  await untilReplaced(ctl, "poller", before);
  assert.ok(!ctl.read("events").includes("already locked"));
});

test("removing the lockfile ends the script for good", ksh, async (t) => {
  const ctl = folder(t);
  await ctl("poller", "-s");
  rmSync(ctl.path("poller.lock"));
  await ctl.until("poller", "has stopped", ({ state }) => state === "stopped");
  assert.match(ctl.read("events"), /^began \d+\nended \d+\n$/);
});

test("a script that ignores its lockfile is signalled in the end", ksh, async (t) => {
  const ctl = folder(t, {
    "poller.cfg": `${CFG}stop_timeout=0.2\n`,
    "poller.sh": SCRIPT.replace("while [[ -f $LOCKFILE ]]", "while true"),
  });
  await ctl("poller", "-s", "-k");
  assert.match(ctl.read("events"), /signalled/);
  assert.deepEqual(ctl.processes(), []);
});

test("a bounce takes over from a copy that was started by hand", ksh, async (t) => {
  const ctl = folder(t, { "log/.keep": "" });
  const byHand = ctl.begin("./poller.sh", []);
  await untilLines(ctl, "events");
  assert.equal((await ctl.try("poller", "-s")).code, 1);
  await ctl("poller", "-b");
  assert.ok(!isRunning(byHand.pid));
  assert.match(ctl.read("events"), /^began \d+\nended \d+\nbegan \d+\n$/);
});
