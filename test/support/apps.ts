// Small real apps, and ways to look at them from outside.
import { get } from "node:http";
import { isRunning, readProc } from "./processes.ts";
import { until } from "./until.ts";

/** Answers with its pid. It opens its port once the file $GATE exists, if that is set. */
export const WEB_SERVER = `
const { existsSync } = require("node:fs");
const server = require("node:http").createServer((request, response) => {
  response.statusCode = existsSync("sick") ? 500 : 200;
  response.end(String(process.pid));
});
const open = () =>
  process.env.GATE && !existsSync(process.env.GATE)
    ? setTimeout(open, 5)
    : server.listen(process.env.PORT, "127.0.0.1", () => console.log("listening"));
open();
`;

export const webCfg = (port, more = "") =>
  `command = node server.cjs\nready = port $PORT\nPORT = ${port}\n${more}`;

/** The body, or undefined if nothing answers. */
export const fetchText = (port, path = "/") =>
  new Promise((resolve) => {
    get({ host: "127.0.0.1", port, path, agent: false }, async (response) =>
      resolve((await response.setEncoding("utf8").toArray()).join("")),
    ).on("error", () => resolve(undefined));
  });

/** A shell line that waits until a file exists. */
export const awaitFile = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;

/** Notes in `overlaps` if another copy is alive, and in `starts` that it began. It takes a moment to die. */
export const EXCLUSIVE = `#!/bin/bash
exec 9>>"\${GUARD:-guard}"
flock -n 9 || echo $$ >>"\${GUARD:-guard}.overlaps"
trap 'sleep 0.05 9>&-; exit 0' TERM
echo $$ >>starts
sleep 600 9>&- &
wait
`;

export const untilGone = (pid) => until(`process ${pid} has gone`, () => !isRunning(pid));

export const parentOf = (pid) => Number(/^PPid:\s*(\d+)/m.exec(readProc(`${pid}/status`))?.[1]);

/** The most memory that a process has ever had resident, in MB. */
export const peakMemory = (pid) => Number(/^VmHWM:\s*(\d+)/m.exec(readProc(`${pid}/status`))[1]) / 1024;

/** What the app wrote, less ctl's own lines. */
export const appLines = (log) => log.split("\n").filter((line) => line && !/^\S+Z ctl: /.test(line));

export const untilLines = (ctl, name, count = 1) =>
  until(
    `${name} has ${count} lines`,
    () => ctl.lines(name),
    (lines) => lines.length >= count,
  );

export const untilLogged = (ctl, app, pattern) =>
  until(
    `${app} logs ${pattern}`,
    () => ctl.log(app),
    (log) => pattern.test(log),
  );

export const untilPrinted = (run, pattern) =>
  until(
    `it prints ${pattern}`,
    () => run.stdout,
    (text) => pattern.test(text),
  );

/** Waits for a run after the one with this status. */
export const untilReplaced = (ctl, app, { pid }) =>
  ctl.until(app, "runs anew", (now) => now.state === "running" && now.pid !== pid);
