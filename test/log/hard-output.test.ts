import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { globSync, readFileSync, rmSync, statSync } from "node:fs";
import { test } from "node:test";
import { awaitFile, peakMemory, untilLines } from "../support/apps.ts";
import { needsNamespaces } from "../support/requires.ts";
import { CTL, scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const FLAT_MB = 30;

/** Has the app run `line` once it has settled, and checks that it got through unharmed and the loop stayed small. */
async function pour(t, line, keys, meanwhile = () => {}) {
  const ctl = scratch(t, {
    "app.cfg": `command = ${awaitFile("go")}; ${line} && echo >done; sleep 600\n${keys}`,
  });
  await ctl("app", "-s");
  const before = await ctl.status("app");
  const peak = peakMemory(before.loop_pid);
  await meanwhile(ctl);
  ctl.write("go", "");
  await untilLines(ctl, "done");
  assert.equal((await ctl.status("app")).pid, before.pid);
  assert.ok(peakMemory(before.loop_pid) - peak < FLAT_MB);
  return ctl;
}

test("a gigabyte with no newline is rotated, in flat memory", async (t) => {
  const ctl = await pour(t, "head -c 1G /dev/zero", "logfile = a.log\nlog_max_size = 10MB\nlog_keep = 2");
  await ctl("app", "-k");
  const sizes = globSync(ctl.path("a.log*")).map((file) => statSync(file).size);
  assert.ok(sizes.length === 3 && sizes.every((size) => size <= 10 * 2 ** 20), `${sizes}`);
});

test("binary output is kept byte for byte", async (t) => {
  const bytes = randomBytes(3_000_000);
  const ctl = await pour(t, "cat bytes", "logfile = a.log", (each) => each.write("bytes", bytes));
  await ctl("app", "-k");
  assert.ok(readFileSync(ctl.path("a.log")).subarray(0, bytes.length).equals(bytes));
});

test("a log that takes nothing neither blocks nor kills the app", (t) =>
  pour(t, "head -c 200M /dev/zero", "logfile = /dev/full"));

test("a follower that stalls holds up nothing and stays small, and one whose pipe closes ends", async (t) => {
  let stalled, peak;
  const ctl = await pour(t, "yes | head -c 200M", "before_start = echo first", async (each) => {
    stalled = each.spawn("app", "-f");
    await until("it follows", () => stalled.stdout);
    stalled.child.stdout.pause();
    peak = peakMemory(stalled.pid);
  });
  assert.ok(peakMemory(stalled.pid) - peak < FLAT_MB);
  stalled.child.stdout.destroy();
  assert.equal((await stalled.done).code, 0);
  assert.equal((await ctl.status("app")).restarts, 0);
});

const namespaces = needsNamespaces();

test("after a full disk the log says how much was dropped", namespaces, async (t) => {
  const command = `head -c 3000000 /dev/zero && echo >done; sleep 600`;
  const ctl = scratch(t, { "app.cfg": `command = ${command}\nlogfile = disk/a.log`, "disk/.keep": "" });
  const fill = 'mount -t tmpfs -o size=1m none disk; head -c 500K /dev/zero >disk/other; "$0" app -s';
  assert.equal((await ctl.exec("unshare", ["-rm", "sh", "-ec", fill, CTL])).code, 0);
  await untilLines(ctl, "done");
  const { loop_pid: loop, restarts } = await ctl.status("app");
  const disk = `/proc/${loop}/root${ctl.path("disk")}`;
  rmSync(`${disk}/other`);
  const log = await until(
    "it owns up",
    () => readFileSync(`${disk}/a.log`, "latin1"),
    (text) => text.includes("dropped"),
  );
  const [, dropped] = /ctl: dropped (\d+) bytes of output: no space left on device/.exec(log);
  assert.deepEqual([Number(dropped) + log.split("\0").length - 1, restarts], [3_000_000, 0]);
});
