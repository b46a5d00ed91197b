// Each folder here holds data as that format was first written. Add a folder for a new format, and change none.
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { batchScratch } from "../support/batch.ts";
import { scratch } from "../support/scratch.ts";

const stored = (name) => readFileSync(join(import.meta.dirname, name), "utf8");

test("a queue of format 1 opens whole, and one of a newer format is refused", async (t) => {
  const ctl = scratch(t, {
    "q.cfg": "kind = queue\ndatabase = q.db\nJOBS_CLEANUP_DAYS = 100000",
    "handlers/note": "#!/bin/sh\ncat >>notes",
  });
  using database = new DatabaseSync(ctl.path("q.db"));
  database.exec(stored("1/queue.sql"));
  assert.equal(await ctl("q", "push", "note", "--key", "k"), "2\n");
  await ctl("q", "work");
  assert.deepEqual(ctl.lines("notes"), ['{"n":2}', '{"n":3}']);
  assert.equal(JSON.parse(await ctl("q", "stats", "--json")).completed, 3);
  database.exec("UPDATE ctl_queue SET format = 999");
  assert.match((await ctl.try("q", "list")).stderr, /a newer ctl wrote this queue/);
});

test("a batch's state of format 1 resumes", async (t) => {
  const show = `import { writeFileSync } from "node:fs";
    export const show = ({ argv, context }) => writeFileSync("shown", JSON.stringify([argv, context.keys(), context.get("kept")]));`;
  const ctl = batchScratch(t, "", {
    "workers/show.mjs": show,
    "temp/night.ctllog": stored("1/night.ctllog"),
    "temp/night.ctx": stored("1/night.ctx"),
  });
  await ctl("b", "run", "-r");
  assert.deepEqual(JSON.parse(ctl.read("shown")), [["a,b|c", ""], ["kept"], { n: 1 }]);
});

test("a job's record of format 1 is read", async (t) => {
  const ctl = scratch(t, { "j.cfg": "kind = jobs", "a.job": '# ctl: cron="0 2 * * *" tz=UTC' });
  await ctl("j", "run");
  ctl.write(globSync(`${ctl.state}/apps/j/*/jobs/a.job.*.json`)[0], stored("1/job.json"));
  const [{ result, exit, next_due: due }] = JSON.parse(await ctl("j", "list", "--json"));
  assert.deepEqual([result, exit, due], ["failed", 3, "2026-01-02T02:00:00.000Z"]);
});
