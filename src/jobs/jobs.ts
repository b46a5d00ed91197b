// `kind = jobs`.
import { join } from "node:path";
import { counted } from "../config/values.ts";
import { userFolder } from "../control/find.ts";
import { asProblem, Problem } from "../errors.ts";
import type { Kind } from "../loop/kind.ts";
import { failuresOf } from "../loop/status.ts";
import { dueAfter, isoTime } from "../run/schedule.ts";
import { discover, type Found, rootsOf } from "./discover.ts";
import { Scheduler } from "./scheduler.ts";

/** The user's own folder is missing only until their first job. */
export const searchProblems = ({ problems, missing }: Found) => [
  ...problems,
  ...missing
    .filter((dir) => dir !== join(userFolder(), "jobs"))
    .map(
      (dir) => new Problem(dir, "this folder of jobs does not exist", "Make it, or correct `dirs`").message,
    ),
];

export const jobs: Kind<"jobs"> = async (context) => {
  const vars = { CTL_TOOLS_LOG: context.config().logfile };
  using scheduler = new Scheduler(context, { vars, narrate: context.log.note, onChange: report });
  let dueFor = dueAfter(0);
  let problems: string[] = [];

  function report(): void {
    const { failed, isBusy, nextWake } = scheduler;
    context.report({
      state: isBusy ? "running" : "waiting",
      next_run: isBusy ? null : isoTime(Math.min(dueFor(context.config()), nextWake)),
      failing: failed.size > 0 ? failuresOf("job", failed, failed.size) : (problems[0] ?? null),
    });
  }

  function reread(): void {
    scheduler.rereadRecords();
    report();
  }

  context.onRequest(reread);
  do {
    const config = context.config();
    dueFor = dueAfter(Date.now());
    let count = 0;
    try {
      const found = discover(rootsOf(config));
      [problems, count] = [searchProblems(found), found.jobs.length];
      await scheduler.pass(found.jobs);
      const jam = scheduler.jamSince(Date.now() - config.interval);
      if (jam) scheduler.sayOnce(jam);
      reread();
    } catch (error) {
      problems = [asProblem(error, context.app.name).message];
      report();
    }
    for (const problem of problems) scheduler.sayOnce(problem);
    const holding =
      count > 0 ? counted(count, "job") : `no jobs yet: put .job files in ${config.dirs.join(" or ")}`;
    context.started({ ok: true, message: `started (pid ${process.pid}) with ${holding}` });
  } while (await scheduler.wakeUntil(() => dueFor(context.config())));
  await scheduler.finish();
  return 0;
};
