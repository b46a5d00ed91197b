import assert from "node:assert/strict";
import { test } from "node:test";
import { untilLines } from "../support/apps.ts";
import { injectClock, jobsScratch } from "../support/jobs.ts";

const daily = (time, tz = "UTC") => `# ctl: cron="${time} * * *" tz=${tz}\necho >>ran`;

/** Runs a pass at each time, and gives those at which the job ran. */
async function ranAt(t, job, times) {
  const ctl = await jobsScratch(t, { job });
  const setClock = injectClock(ctl);
  const ran = [];
  for (const time of times) {
    setClock(time);
    await ctl("jobs", "run");
    ran.push(...ctl.lines("ran").slice(ran.length).fill(time));
  }
  return ran;
}

const around = (days, hours) => days.flatMap((day) => hours.map((hour) => `${day}T${hour}Z`));

for (const job of [daily("0 2"), "evry 1 day -d && echo >>ran"]) {
  test(`a week switched off gives one make-up run: ${job.split("\n")[0]}`, async (t) => {
    const times = ["2027-05-01T12:00Z", "2027-05-08T12:00Z", "2027-05-08T12:01Z", "2027-05-08T23:00Z"];
    assert.deepEqual(
      (await ranAt(t, job, times)).filter((time) => time !== times[0]),
      [times[1]],
    );
  });
}

const NIGHT = ["00:15", "00:45", "01:15", "01:45", "02:15", "12:00"];

test("the day that skips 02:30 has one run", async (t) => {
  const times = around(["2027-03-27", "2027-03-28", "2027-03-29"], NIGHT);
  assert.deepEqual(await ranAt(t, daily("30 2", "Europe/Paris"), times), [
    "2027-03-27T01:45Z",
    "2027-03-28T01:15Z",
    "2027-03-29T00:45Z",
  ]);
});

test("the day that has 02:30 twice has one run", async (t) => {
  const times = around(["2027-10-30", "2027-10-31", "2027-11-01"], NIGHT);
  const days = (await ranAt(t, daily("30 2", "Europe/Paris"), times)).map((time) => time.slice(0, 10));
  assert.deepEqual(days, ["2027-10-30", "2027-10-31", "2027-11-01"]);
});

test("a clock set back a little repeats nothing, and one set back a year stops nothing", async (t) => {
  const little = ["2028-05-01T01:00Z", "2028-05-01T02:01Z", "2028-05-01T01:30Z", "2028-05-01T02:02Z"];
  const much = ["2027-05-01T12:00Z", "2027-05-02T02:01Z"];
  assert.deepEqual(await ranAt(t, daily("0 2"), [...little, ...much]), [little[1], much[1]]);
});

test("a running loop notices a suspend, and a 31-day period does not fire early", async (t) => {
  const ctl = await jobsScratch(
    t,
    { month: "evry 31 days -m && echo >>month", night: daily("0 2") },
    "interval = 400 days",
  );
  const setClock = injectClock(ctl);
  setClock("2027-05-01T12:00Z");
  await ctl("jobs", "-s");
  await ctl.untilResult("month", "ok");
  setClock("2027-05-31T12:00Z");
  await untilLines(ctl, "ran");
  await ctl.until("jobs", "waits", ({ next_run: next }) => next?.startsWith("2027-06-01T02:00"));
  assert.deepEqual([ctl.lines("ran").length, ctl.lines("month").length], [1, 1]);
  setClock("2027-06-01T12:01Z");
  await untilLines(ctl, "month", 2);
});

test("a running loop goes on with its passes when the clock is set back", async (t) => {
  const ctl = await jobsScratch(t, { job: "echo >>ran" }, "interval = 100ms");
  const setClock = injectClock(ctl);
  setClock("2027-05-01T12:00Z");
  await ctl("jobs", "-s");
  setClock("2027-04-01T12:00Z");
  await untilLines(ctl, "ran", ctl.lines("ran").length + 3);
});
