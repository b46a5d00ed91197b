import { renameSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./scratch.ts";
import { until } from "./until.ts";

/** A scratch folder whose app `jobs` runs `jobs/NAME.job`, with the linked commands in `bin`. */
export async function jobsScratch(t, jobs = {}, cfg = "", env = {}) {
  const files = Object.entries(jobs).map(([name, text]) => [`jobs/${name}.job`, `${text}\n`]);
  const ctl = scratch(
    t,
    { "jobs.cfg": `kind = jobs\ndirs = jobs\n${cfg}`, ...Object.fromEntries(files) },
    env,
  );
  Object.assign(ctl.env, { TMPDIR: ctl.dir });
  await ctl("--link", "bin");
  return Object.assign(ctl, {
    linked: (name, args, options) => ctl.exec(ctl.path(`bin/${name}`), args, options),
    stamp: (tag) => join(ctl.home, ".local/share/evry/data", tag),
    list: async () =>
      Object.fromEntries(JSON.parse(await ctl("jobs", "list", "--json")).map((row) => [row.job, row])),
    untilResult: async (job, result) =>
      (
        await until(
          `${job} is ${result}`,
          ctl.list,
          (all) => all[job]?.result === result && !all[job].running_since,
        )
      )[job],
  });
}

const CLOCK = `
const { readFileSync } = require("node:fs");
const Real = Date;
const now = () => Real.now() + Number(readFileSync(process.env.CLOCK_OFFSET, "utf8"));
globalThis.Date = new Proxy(Real, {
  construct: (_, args, target) => Reflect.construct(Real, args.length ? args : [now()], target),
  get: (_, name) => (name === "now" ? now : Real[name]),
});`;

/** Gives the function that sets the wall clock of every ctl process of this test. The clock runs on from there. */
export function injectClock(ctl) {
  ctl.write("clock/preload.cjs", CLOCK);
  ctl.write("clock/node", `#!/bin/bash\nexec ${process.execPath} -r ${ctl.path("clock/preload.cjs")} "$@"`);
  Object.assign(ctl.env, { CTL_NODE: ctl.path("clock/node"), CLOCK_OFFSET: ctl.path("clock/offset") });
  return (time) => {
    ctl.write("clock/draft", `${Date.parse(time) - Date.now()}`);
    renameSync(ctl.path("clock/draft"), ctl.env.CLOCK_OFFSET);
  };
}
