// What follows the tasks: mail, the zip and the purge. None of it can fail a run.
import { resolve } from "node:path";
import { hideUrlPasswords } from "../config/secrets.ts";
import { asProblem, reasonOf } from "../errors.ts";
import type { Context } from "../loop/kind.ts";
import type { Job } from "./job.ts";
import { localTime } from "./log-line.ts";
import { purge } from "./purge.ts";
import type { Outcome } from "./record.ts";
import type { Task } from "./tasks/task.ts";

const ZIP_WORDS: Record<Outcome, string> = { success: "SUCCESS", failure: "FAILURE", aborted: "ABORT" };

export interface Ending {
  outcome: Outcome;
  began: Date;
  tasks: readonly Task[];
}

export const wantsMail = ({ settings }: Job, outcome: Outcome) =>
  outcome === "aborted" || settings[outcome === "success" ? "email_on_success" : "email_on_fail"];

export async function mailResult(context: Context<"batch">, { settings, files, env }: Job, ending: Ending) {
  if (!settings.email) return;
  const { smtp } = context.config();
  try {
    const { sendMail } = await import("./mail.ts");
    await sendMail({
      ...ending,
      smtp,
      to: settings.email,
      user: env.USER,
      name: files.name,
      ctllog: files.ctllog,
      logDir: settings.log_dir,
    });
  } catch (error) {
    context.log.note(
      `the mail to ${settings.email} was not sent through ${hideUrlPasswords(smtp)}: ${reasonOf(error)}`,
    );
  }
}

/** Gives the zip, if one was made. */
export async function putLogsAway({ log }: Context<"batch">, job: Job, { outcome, began, tasks }: Ending) {
  const { settings, files, options, cwd } = job;
  const logsOf = (some: readonly Task[]) => some.flatMap(({ logfile }) => logfile ?? []);
  let zip: string | undefined;
  try {
    if (settings.log_dir && !settings.nozip) {
      const stamp = localTime(began).slice(0, 19).replace(/[-:]/g, "").replace(" ", "_");
      const logs = logsOf(tasks.filter(({ state }) => state !== "pending" && state !== "defaulted"));
      const { zipLogs } = await import("./archive.ts");
      zip = await zipLogs(
        settings.log_dir,
        `${files.name}_${stamp}_${ZIP_WORDS[outcome]}`,
        logs,
        files.ctllog,
      );
    }
  } catch (error) {
    log.note(`the logs are left unzipped: ${asProblem(error).message}`);
  }
  try {
    const { root_log_dir: root, log_retention: days, log_dir: logDir, worker_dir: workerDir } = settings;
    const project = [options.profile, options.tasks, workerDir].flatMap((path) =>
      path ? resolve(cwd, path) : [],
    );
    const current = [files.ctllog, files.ctx, ...logsOf(tasks), ...(logDir ? [logDir] : [])];
    if (root) purge({ root, days, began: began.getTime(), current, project });
  } catch (error) {
    log.note(asProblem(error).message);
  }
  return zip;
}
