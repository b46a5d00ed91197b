import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import * as fc from "fast-check";
import { EXCLUSIVE } from "./apps.ts";
import { commandLine, isRunning, readProc, signal } from "./processes.ts";
import { until } from "./until.ts";

const APPS = ["a", "b", "c"];
const CALLERS = 3;
/** What a start may honestly say when another caller kills or stops the app under it. */
const RACE_LOST =
  /^$|was stopped before|SIGKILL|unknown status|ended before it could say|before it had started/;

const cfgOf = (app, edition) =>
  `command = setsid -f sleep 600; exec ./run\nlockfile = ${app}.lock\nGUARD = ${app}.guard\nEDITION = ${edition}\n`;

function operationsOn(ctl) {
  const call = async (app, flag) => {
    const { code, stderr } = await ctl.try(app, flag);
    if (code !== 2) assert.match(stderr, flag === "-k" ? /^$/ : RACE_LOST, `${app} ${flag}`);
    else assert.match(stderr, /`broken` is not a key|no `command`/);
  };
  const killRecorded = async (app, field) => {
    const pid = (await ctl.status(app))[field];
    if (ctl.processes().includes(pid)) signal(pid);
  };
  return {
    start: (app) => call(app, "-s"),
    startAgain: (app) => call(app, "-s"),
    bounce: (app) => call(app, "-b"),
    kill: (app) => call(app, "-k"),
    removeLockfile: (app) => rmSync(ctl.path(`${app}.lock`), { force: true }),
    edit: (app, n) => ctl.write(`${app}.cfg`, cfgOf(app, n) + (n % 5 === 0 ? "broken = yes\n" : "")),
    killApp: (app) => killRecorded(app, "pid"),
    killLoop: (app) => killRecorded(app, "loop_pid"),
    killAllOfCtl(app) {
      const own = ctl.processes(new RegExp(`^ctl: ${app}$|^ctl-guardian .*/apps/${app}/`));
      for (const pid of own) signal(pid);
    },
    async interrupt(app, n) {
      const run = ctl.spawn(app, ["-s", "-b", "-k"][n % 3], { detached: true });
      await pause(n);
      if (readProc(`${run.pid}/stat`)) signal(-run.pid, "SIGINT");
      await run.done;
    },
  };
}

/** Random operations on several apps, from several callers at once. The seed fixes the plan, but not the races. */
export async function soak(ctl, { seed, operations }) {
  ctl.write("run", EXCLUSIVE);
  for (const app of APPS) ctl.write(`${app}.cfg`, cfgOf(app, 0));
  const table = operationsOn(ctl);
  const step = fc.tuple(fc.constantFrom(...Object.keys(table)), fc.constantFrom(...APPS), fc.nat(250));
  const plan = (await fc.sample(fc.noBias(step), { seed, numRuns: operations })).values();
  const overlapping = () => APPS.filter((app) => ctl.exists(`${app}.guard.overlaps`));
  await Promise.all(
    Array.from({ length: CALLERS }, async () => {
      for (const [name, app, n] of plan) {
        await table[name](app, n);
        assert.deepEqual(overlapping(), [], `two copies, seen after ${name} ${app}`);
      }
    }),
  );

  for (const app of APPS) ctl.write(`${app}.cfg`, cfgOf(app, 0));
  await ctl("--all", "-k", "-s");
  assert.equal(
    ctl.lines("starts").filter((pid) => isRunning(pid) && commandLine(pid).endsWith("./run")).length,
    APPS.length,
  );
  await ctl("--all", "-k");
  await until(
    "no process is left",
    () => ctl.processes().map(commandLine),
    (left) => left.length === 0,
  );
  assert.deepEqual(overlapping(), []);
}
