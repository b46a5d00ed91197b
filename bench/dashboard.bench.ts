// The dashboard under load. Arguments choose among: stats, page, idle.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { launchBrowser } from "../test/support/browser.ts";
import { freePort } from "../test/support/processes.ts";
import {
  compare,
  CTL,
  interleaved,
  now,
  privateMb,
  range,
  report,
  usedNs,
  wanted,
  workspace,
} from "./measure.ts";

using work = workspace();
const port = await freePort();
work.write("dash.cfg", `kind = dashboard\nlisten = ${port}\nqueue = q`);
work.write("q.cfg", "kind = queue");
work.run(CTL, ["q", "push", "noop", "--from", "-"], { input: "{}\n".repeat(100_000) });
const [link, token] = /http:\S+token=(\S+)/.exec(work.ctl("dash", "-s").stdout);
const { loop_pid: server } = JSON.parse(work.ctl("dash", "--json").stdout);

if (wanted("stats")) {
  const barePort = await freePort();
  const handler = `(_, out) => out.setHeader("content-type", "application/json").end(JSON.stringify({ pending: 1, processing: 0, completed: 0, failed: 0 }))`;
  const bare = spawn(process.execPath, [
    "-e",
    `http.createServer(${handler}).listen(${barePort}, "127.0.0.1", console.log)`,
  ]);
  await once(bare.stdout, "data");
  const load = (at) => () => {
    const { stdout } = work.run("wrk", [
      "-t1",
      "-c16",
      "-d3",
      "-H",
      `Authorization: Bearer ${token}`,
      `http://127.0.0.1:${at}/api/jobs/stats`,
    ]);
    if (stdout.includes("Non-2xx")) throw new Error(stdout);
    return Number(/Requests\/sec:\s*(\S+)/.exec(stdout)[1]);
  };
  compare(
    "GET /api/jobs/stats, 100,000 jobs",
    "/s",
    await interleaved(3, { ctl: load(port), "node:http": load(barePort) }),
    { goal: 0.5 },
  );
  bare.kill();
  const pushing = work.write("push.lua", `wrk.method = "POST"\nwrk.body = '{"type":"noop"}'`);
  const { stdout } = work.run("wrk", [
    "-t1",
    "-c16",
    "-d3",
    "-s",
    pushing,
    "-H",
    `Authorization: Bearer ${token}`,
    `http://127.0.0.1:${port}/api/jobs`,
  ]);
  if (stdout.includes("Non-2xx")) throw new Error(stdout);
  report("POST /api/jobs, each durable", {
    unit: "/s",
    ctl: Number(/Requests\/sec:\s*(\S+)/.exec(stdout)[1]),
  });
}

if (wanted("page")) {
  const said = work.write("said", "");
  work.write("talk.cfg", "command = tail -f said");
  work.write("lines", `${"x".repeat(99)}\n`.repeat(50_000));
  work.write("far/flood.cfg", "command = while :; do cat ../lines & sleep 0.1; wait; done");
  for (const n of range(100)) work.write(`app${n}.cfg`, "command = sleep 1000");
  work.ctl("--all", "-s");
  work.ctl("q", "-k");
  await using browser = await launchBrowser();
  const page = await browser.newPage();
  await page.goto(link);
  const openLog = (name) => page.getByRole("button", { name: `Log of ${name}`, exact: true }).press("Enter");
  await openLog("talk");
  const lag = async (round) => {
    await page.evaluate(
      `void (window.seen = new Promise((done) => new MutationObserver(() => done(Date.now())).observe(document.querySelector("[role=log]"), { childList: true })))`,
    );
    await pause(300);
    const sent = now();
    appendFileSync(said, `line ${round}\n`);
    return (await page.evaluate("seen")) - sent;
  };
  await pause(1000);
  compare("from a log line to the page, among 100 apps", "ms", await interleaved(11, { ctl: lag }), {
    limit: 200,
  });

  work.ctl("far/flood", "-s");
  await openLog("flood");
  await pause(15_000);
  const before = privateMb(server);
  const frame = async () => {
    await pause(1000);
    const began = now();
    await page.evaluate("new Promise(requestAnimationFrame)");
    return now() - began;
  };
  compare("the page's next frame, with a log at 50 MB/s", "ms", await interleaved(21, { ctl: frame }), {
    limit: 100,
  });
  report("server memory gained in 20 s of that", { unit: "MB", ctl: privateMb(server) - before, limit: 10 });
  work.ctl("far/flood", "-k", "--now");
}

if (wanted("idle")) {
  await pause(30_000);
  const before = usedNs(server);
  await pause(10_000);
  report("CPU with no page open", { unit: "% of a core", ctl: (usedNs(server) - before) / 1e8, limit: 0.1 });
}
