import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as values from "../../config/values.ts";
import { asProblem, EXIT_FAILED } from "../../errors.ts";
import type { Job } from "../../jobs/discover.ts";
import { type bgprocVariables, TOOLS } from "../../jobs/environment.ts";
import { Scheduler } from "../../jobs/scheduler.ts";
import { makePrivateFolder } from "../../os/files.ts";
import { tryLock } from "../../os/lock.ts";
import { dueAfter } from "../../run/schedule.ts";
import { printError } from "../print.ts";
import type { BgprocLog } from "./bgproc-log.ts";
import { type Setting, withRunner } from "./pass.ts";

type LoopSetting = Setting & { log: BgprocLog; vars: ReturnType<typeof bgprocVariables> };

function refuse({ vars }: LoopSetting): number {
  const sendError = join(TOOLS, "send-error");
  const message = `Lockfile at ${vars.LOCKFILE} already exists, exiting...`;
  const options = { env: { ...process.env, ...vars }, stdio: "inherit" } as const;
  process.getBuiltinModule("node:child_process").spawnSync("bash", [sendError, message], options);
  printError("Another bgproc is running. To run a second, give it a BGPROC_LOCKFILE of its own.");
  return EXIT_FAILED;
}

/** bgproc with no mode flag: pass, touch the last-run file, sleep, and again. */
export async function bgprocLoop(setting: LoopSetting, findJobs: () => Job[]): Promise<number> {
  const { LOCKFILE, LASTRUNFILE, SLEEP_TIME } = setting.vars;
  const interval = values.readValue("bgproc", `BGPROC_SLEEPTIME=${SLEEP_TIME}`, () =>
    values.duration(SLEEP_TIME),
  );
  const takeLock = () => (makePrivateFolder(dirname(LOCKFILE)), tryLock(LOCKFILE));
  let lock = takeLock();
  if (!lock) return refuse(setting);
  setting.log.say([`Sleep duration: ${SLEEP_TIME}`, "Starting loop..."]);
  try {
    return await withRunner(setting, async (context) => {
      using scheduler = new Scheduler(context, setting);
      let dueFor: ReturnType<typeof dueAfter> | undefined;
      const endPass = () => {
        dueFor = dueAfter(Date.now());
        context.alarm.ring();
        if (context.stopping.aborted) return;
        makePrivateFolder(dirname(LASTRUNFILE));
        writeFileSync(LASTRUNFILE, "");
      };
      do {
        // What cleans /tmp must neither stop the loop nor let a second one in for long.
        if (!lock?.isIntact()) {
          lock?.release();
          lock = takeLock();
        }
        dueFor = undefined;
        const { done } = await scheduler.pass(findJobs());
        done.then(endPass).catch((error) => scheduler.sayOnce(asProblem(error).message));
      } while (await scheduler.wakeUntil(() => dueFor?.({ interval }) ?? Infinity));
      await scheduler.finish();
      return 0;
    });
  } finally {
    if (lock?.isIntact()) rmSync(LOCKFILE);
  }
}
