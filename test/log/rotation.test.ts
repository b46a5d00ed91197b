import assert from "node:assert/strict";
import { globSync, renameSync, rmSync, statSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { appLines, awaitFile, untilLogged, untilPrinted } from "../support/apps.ts";
import { scratch } from "../support/scratch.ts";

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `${from + index}`);
const oldestFirst = (ctl) =>
  globSync(ctl.path("a.log*")).toSorted(
    (a, b) => (parseInt(b.split("log.")[1]) || 0) - (parseInt(a.split("log.")[1]) || 0),
  );

test("through a hundred rotations each line appears once, in order, in the files, -t and -f", async (t) => {
  const command = `echo 0; ${awaitFile("go")}; seq 80000; sleep 600`;
  const ctl = scratch(t, {
    "app.cfg": `command = ${command}\nlogfile = a.log\nlog_max_size = 4KB\nlog_keep = 500`,
  });
  await ctl("app", "-s");
  const follower = ctl.spawn("app", "-f");
  await untilPrinted(follower, /^0$/m);
  ctl.write("go", "");
  await untilPrinted(follower, /^80000$/m);

  const files = oldestFirst(ctl);
  assert.ok(files.length > 100);
  assert.ok(files.every((file) => statSync(file).size <= 4096 && ctl.read(file).endsWith("\n")));
  for (const text of [files.map(ctl.read).join(""), follower.stdout, await ctl.log("app")])
    assert.deepEqual(appLines(text), numbers(0, 80_000));
  assert.deepEqual(appLines(await ctl("app", "-t", "-n", "2500")), numbers(77_501, 80_000));
  assert.deepEqual(appLines(await ctl("app", "-t")), numbers(79_991, 80_000));
});

test("only log_keep older files are kept, and only a line past the limit is split", async (t) => {
  const command = "seq 9000; head -c 2500 /dev/zero | tr '\\0' x; echo; echo end; sleep 600";
  const ctl = scratch(t, {
    "app.cfg": `command = ${command}\nlogfile = a.log\nlog_max_size = 1KB\nlog_keep = 4`,
  });
  await ctl("app", "-s");
  await untilLogged(ctl, "app", /^end$/m);
  assert.equal(oldestFirst(ctl).length, 5);
  assert.deepEqual(appLines(await ctl("app", "-t", "-n", "3")), ["9000", "x".repeat(2500), "end"]);
});

test("-f carries on through a bounce, a truncation, and a log that is moved or deleted", async (t) => {
  const command = "echo run; while :; do [ -e say ] && cat say && rm say; sleep 0.01; done";
  const ctl = scratch(t, { "app.cfg": `command = ${command}\nlogfile = a.log` });
  await ctl("app", "-s");
  const follower = ctl.spawn("app", "-f");
  await untilPrinted(follower, /^run$/m);
  await ctl("app", "-b");
  await untilPrinted(follower, /^run$.*^run$/ms);
  const log = ctl.path("a.log");
  const upsets = {
    "truncated, and grown past where it was": () => truncateSync(log),
    moved: () => renameSync(log, ctl.path("moved")),
    deleted: () => rmSync(log),
  };
  for (const [name, upset] of Object.entries(upsets)) {
    upset();
    ctl.write("draft", `${name}\n`);
    renameSync(ctl.path("draft"), ctl.path("say"));
    await untilPrinted(follower, new RegExp(`^${name}$`, "m"));
    assert.equal(ctl.read("a.log"), `${name}\n`);
  }
  assert.deepEqual(appLines(follower.stdout), ["run", "run", ...Object.keys(upsets)]);
});

test("log_timestamps stamps each line once, however it was written", async (t) => {
  const command = "printf 'one\\ntw'; sleep 0.05; echo o; echo three >&2; sleep 600";
  const ctl = scratch(t, { "app.cfg": `command = ${command}\nlog_timestamps = yes` });
  await ctl("app", "-s");
  const log = await untilLogged(ctl, "app", /three/);
  assert.equal(log.replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z /gm, "T "), "T one\nT two\nT three\n");
});
