import assert from "node:assert/strict";
import { test } from "node:test";
import { untilLogged } from "../support/apps.ts";
import { dashboardScratch } from "../support/dashboard.ts";
import { until } from "../support/until.ts";

const FORM = { "content-type": "application/x-www-form-urlencoded" };

test("stats and cleanup are as the contract has them", async (t) => {
  const ctl = await dashboardScratch(t);
  const queued = (id) => `{"success":true,"data":{"job_id":${id},"message":"Cleanup job queued"}}`;
  assert.equal((await ctl.api("POST", "/api/jobs/cleanup")).text, queued(1));
  assert.equal(
    (await ctl.api("POST", "/api/jobs/cleanup", "feed_id=3&retention_days=30&retention_count=", FORM)).text,
    queued(2),
  );
  assert.equal((await ctl.api("POST", "/api/jobs/cleanup", { retention_count: 5 })).text, queued(3));
  assert.equal(
    (await ctl.api("GET", "/api/jobs/stats")).text,
    '{"pending":3,"processing":0,"completed":0,"failed":0}',
  );
  const jobs = JSON.parse(await ctl("q", "list", "--json"));
  assert.deepEqual(
    jobs.map(({ type, payload }) => [type, payload]),
    [{}, { feed_id: 3, retention_days: 30 }, { retention_count: 5 }].map((payload) => [
      "cleanup_items",
      payload,
    ]),
  );
});

test("typed jobs are pushed, listed, retried and cancelled", async (t) => {
  const ctl = await dashboardScratch(t);
  await ctl("q", "-s");
  const untilJob = (id, status) =>
    until(
      `job ${id} is ${status}`,
      async () => (await ctl.api("GET", `/api/jobs/${id}`)).json.status === status,
    );
  assert.equal(
    (await ctl.api("POST", "/api/jobs", { type: "check", payload: { n: 1 } })).json.data.job_id,
    1,
  );
  await untilJob(1, "failed");
  assert.equal(
    (await ctl.api("GET", "/api/jobs?status=failed")).json[0].error_message,
    'exited with status 1: {"n":1}',
  );
  ctl.write("fixed", "");
  await ctl.api("POST", "/api/jobs/1/retry");
  await untilJob(1, "completed");
  await ctl.api("POST", "/api/jobs", { type: "check", delay: "1h" });
  await ctl.api("POST", "/api/jobs/2/cancel");
  await untilJob(2, "failed");
  assert.deepEqual(
    [
      (await ctl.api("POST", "/api/jobs/1/retry")).status,
      (await ctl.api("POST", "/api/jobs/9/retry")).status,
    ],
    [409, 404],
  );
});

test("a bad field gets 400 and its name, an oversized body 413, and no request can supply a command", async (t) => {
  const ctl = await dashboardScratch(t);
  const cases = [
    ["/api/jobs/cleanup", { retention_days: "soon" }, "retention_days"],
    ["/api/jobs/cleanup", { feed_id: -1 }, "feed_id"],
    ["/api/jobs/cleanup", { feedid: 1 }, "feedid"],
    ["/api/jobs", "{oops", "body"],
    ["/api/jobs", {}, "type"],
    ["/api/jobs", { type: "../x" }, "type"],
    ["/api/jobs", { type: "unknown" }, "type"],
    ["/api/jobs", { type: "check", priority: [] }, "priority"],
    ["/api/jobs", { type: "check", command: ["touch", "x"] }, "command"],
    ["/api/apps/q/start", { command: "touch x" }, "command"],
  ];
  for (const [path, body, field] of cases) {
    const { status, json } = await ctl.api("POST", path, body);
    assert.deepEqual([status, json.success, json.field], [400, false, field], json.error);
  }
  const declared = { "content-length": 2 ** 21 };
  assert.equal((await ctl.api("POST", "/api/jobs", undefined, declared)).status, 413);
  assert.equal(await ctl("q", "list"), "No jobs.\n");
});

test("apps are started, bounced, read and killed, and outlive the dashboard", async (t) => {
  const ctl = await dashboardScratch(t, { "web.cfg": "command = seq 30; sleep 600" });
  assert.match((await ctl.api("POST", "/api/apps/web/start")).json.data.message, /^web started/);
  const first = await ctl.status("web");
  await untilLogged(ctl, "web", /30/);
  assert.equal((await ctl.api("GET", "/api/apps/web/log?lines=2")).text, "29\n30\n");
  assert.equal((await ctl.api("GET", "/api/apps/web/log?filter=3")).text, "3\n13\n23\n30\n");
  await ctl("dash", "-k", "-s");
  assert.equal((await ctl.api("GET", "/api/apps/web")).json.pid, first.pid);
  await ctl.api("POST", "/api/apps/web/bounce");
  assert.notEqual((await ctl.status("web")).pid, first.pid);
  await ctl.api("POST", "/api/apps/web/kill");
  assert.deepEqual(
    (await ctl.api("GET", "/api/apps")).json.map(({ app, state }) => `${app} ${state}`),
    ["dash running", "q stopped", "web stopped"],
  );
});
