import assert from "node:assert/strict";
import { test } from "node:test";
import { untilLogged } from "../support/apps.ts";
import { dashboardScratch, send } from "../support/dashboard.ts";

test("no token or a wrong one gets 401, and a foreign Host is refused", async (t) => {
  const ctl = await dashboardScratch(t);
  const wrong = [
    {},
    { authorization: "Bearer nope" },
    { cookie: `ctl_session_${ctl.port}=9999999999999.a.b` },
  ];
  for (const path of ["/", "/?token=nope", "/dashboard.js", "/api/apps", "/api/jobs/stats", "/nowhere"]) {
    for (const headers of wrong)
      assert.equal((await send(ctl.port, "GET", path, { headers })).status, 401, path);
  }
  assert.equal((await send(ctl.port, "GET", `/api/apps?token=${ctl.token}`)).status, 401);
  assert.equal((await ctl.api("GET", "/api/apps", undefined, { host: "stranger.example" })).status, 403);
  assert.equal((await ctl.api("GET", "/api/apps", undefined, { host: "localhost:9" })).status, 200);
});

test("a change by cookie needs its CSRF token and its own origin", async (t) => {
  const ctl = await dashboardScratch(t);
  const [setCookie] = (await send(ctl.port, "GET", `/?token=${ctl.token}`)).headers["set-cookie"];
  assert.ok(/HttpOnly/.test(setCookie) && !setCookie.includes(ctl.token));
  const [cookie] = setCookie.split(";");
  const [, csrf] = /name="csrf-token" content="([^"]+)"/.exec(
    (await send(ctl.port, "GET", "/", { headers: { cookie } })).text,
  );
  const change = async (headers) =>
    (await send(ctl.port, "POST", "/api/jobs/cleanup", { headers: { cookie, ...headers } })).status;
  assert.equal(await change({}), 403);
  assert.equal(await change({ "x-csrf-token": "nope" }), 403);
  assert.equal(await change({ "x-csrf-token": csrf, origin: "http://127.0.0.1:1" }), 403);
  assert.equal((await ctl.api("GET", "/api/jobs/stats")).json.pending, 0);
  assert.equal(await change({ "x-csrf-token": csrf, origin: `http://127.0.0.1:${ctl.port}` }), 200);
});

test("the token is made once, and a second -s prints the link again", async (t) => {
  const ctl = await dashboardScratch(t);
  assert.ok((await ctl("dash", "-s")).includes(ctl.link));
  assert.ok((await ctl("dash", "-k", "-s")).includes(ctl.link));
  assert.equal(await ctl("dash", "token"), `${ctl.token}\n`);
});

test("no path reads a file that is not a known app's log", async (t) => {
  const ctl = await dashboardScratch(t, {
    "far/other.cfg": "command = true\nlogfile = ../private",
    private: "private text",
  });
  const names = ["far%2Fother", "..%2F..%2Fprivate", encodeURIComponent(ctl.path("far/other.cfg")), "other"];
  const paths = [
    ...names.map((name) => `/api/apps/${name}/log`),
    "/../private",
    "/main.cjs",
    "/api/apps/q/log?file=private",
  ];
  for (const path of paths) {
    const { status, text } = await ctl.api("GET", path);
    assert.ok([400, 404].includes(status) && !text.includes("private text"), `${path}: ${status}`);
  }
});

test("no environment value or token reaches a response or a log", async (t) => {
  const web =
    "command = echo $API_KEY $FROM_FILE; exit 1\nenv_file = .env\nAPI_KEY = key-hunter2\nPLAIN = plain-hunter2";
  const ctl = await dashboardScratch(
    t,
    { "web.cfg": web, ".env": "FROM_FILE=file-hunter2" },
    { CALLERS: "caller-hunter2" },
  );
  await ctl("q", "add", "--", "true");
  const started = await ctl.api("POST", "/api/apps/web/start");
  await untilLogged(ctl, "web", /key-hunter2/);
  const paths = [
    "/",
    "/api/apps",
    "/api/apps/web",
    "/api/apps/web/log",
    "/api/apps/web/log?filter=hunter",
    "/api/apps/dash/log",
    "/api/apps/q/overview",
    "/api/jobs",
    "/api/jobs/1",
  ];
  const answers = await Promise.all(paths.map((path) => ctl.api("GET", path)));
  assert.deepEqual([started.status, ...new Set(answers.map(({ status }) => status))], [409, 200]);
  for (const text of [started.text, ...answers.map((answer) => answer.text), await ctl.log("dash")])
    assert.ok(!text.includes("hunter2") && !text.includes(ctl.token), text);
});
