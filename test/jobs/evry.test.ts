import assert from "node:assert/strict";
import { test } from "node:test";
import { parsePeriod } from "../../src/jobs/evry.ts";
import { jobsScratch } from "../support/jobs.ts";

test("evry's grammar", () => {
  const good = {
    "90secs": 90_000,
    "1h30m": 5_400_000,
    "1 hours": 3_600_000,
    "1 month, 2 day": 2_764_800_000,
    "10s 1wk 1w": 1_209_610_000,
    "3 mos": 7_776_000_000,
    "1 yr , 1 dy": 31_643_352_000,
    "0s": 0,
    "5ms": 300_000,
    "1_000 s": 1_000_000,
  };
  for (const [text, ms] of Object.entries(good)) assert.equal(parsePeriod(text), ms, text);
  for (const text of ["1 Day", "1.5h", "30", "day", "1 mon", "1d,", "1d and 2h", "1 0 s", "1\td"])
    assert.equal(parsePeriod(text), undefined, text);
});

/** The same calls must give the same answers from the command and from inside a job. */
const WAYS = {
  "the command": (ctl, line) => ctl.exec("bash", ["-c", `PATH=$PWD/bin:$PATH; ${line}`]),
  "a job": async (ctl, line) => {
    ctl.write("call", `{ ${line}; } 2>stderr`);
    return { ...(await ctl.linked("bgproc", ["-t", "call"])), stderr: ctl.read("stderr") };
  },
};

for (const [way, call] of Object.entries(WAYS)) {
  test(`evry's stamps, reports and exit codes, through ${way}`, async (t) => {
    const ctl = await jobsScratch(t);
    const expect = async (line, code, stdout = /^$/, stderr = /^$/) => {
      const result = await call(ctl, line);
      assert.equal(result.code, code, line);
      assert.match(result.stdout, stdout);
      assert.match(result.stderr, stderr);
    };
    await expect("evry -a 2 weeks -b", 0);
    assert.match(ctl.read(ctl.stamp("a_b")), /^\d{13}$/);
    await expect("evry 2 weeks -a -b", 2);
    ctl.write(ctl.stamp("old"), ` ${Date.now() - 61_000}\n`);
    await expect("evry 2 min -old || evry 1 min -old", 0);
    await expect("EVRY_DIR=own evry location -x", 0, new RegExp(`^${ctl.dir}/own/data/x\n$`));
    await expect("evry duration 1h30m", 0, /^5400\n$/);
    await expect("evry 1 day", 10, /evry DURATION/, /^Error: /);
    await expect(
      "EVRY_PARSE_ERROR_LOG=bad evry 1 Day -t",
      1,
      /^$/,
      /^error:couldn't parse '1 Day' into a duration\n$/,
    );
    assert.equal(ctl.read("bad"), "Could not parse: 1 Day -t\n");
    await expect("evry 1d -../out", 1, /^$/, /cannot be a tag/);
    await expect("evry 5ms -ms", 0, /^$/, /means minutes/);
    await expect(
      "EVRY_DEBUG= evry 1 day -a -b",
      2,
      /^$/,
      /^tag_name:a_b\ndata_directory:.*\nlog:parsed '1 day' into 86400000ms\n/,
    );

    const records = JSON.parse((await call(ctl, "EVRY_JSON=1 evry 1 day -a -b")).stdout);
    assert.equal(
      records.map(({ type }) => type).join(),
      "tag_name,data_directory,log,duration,duration_pretty,log,log,till_next,till_next_pretty",
    );
    assert.match(records.at(-1).body, /^23 hours, 59 minutes, \d+ seconds?$/);

    ctl.write(ctl.stamp("cut"), "");
    await expect("evry 1 day -cut", 0, /^$/, /cut: this stamp held no time/);
    await expect("evry 1 day -cut", 2);
  });
}

test("of many runners and commands on one tag, one wins", async (t) => {
  const job = "evry 1 day -one && echo >>won";
  const ctl = await jobsScratch(t, { a: job, b: job, c: job, d: job });
  const runners = [..."abcd"].map((name) => ctl.linked("bgproc", ["-oq", `jobs/${name}.job`]));
  const commands = Array.from({ length: 6 }, () => WAYS["the command"](ctl, job));
  await Promise.all([...runners, ...commands]);
  assert.equal(ctl.lines("won").length, 1);
});
