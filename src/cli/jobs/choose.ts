import { basename, resolve } from "node:path";
import type { Config } from "../../config/config.ts";
import { closest } from "../../config/suggest.ts";
import { UsageProblem } from "../../errors.ts";
import { discover, type Job, rootsOf } from "../../jobs/discover.ts";

/** By its name as `list` shows it, by its path, or by the last part of its name if only one job has that. */
export function chosenJob(where: string, config: Config<"jobs">, [typed, extra]: readonly string[]): Job {
  if (!typed || extra) throw new UsageProblem(where, "this takes one job", "Name one that `list` shows");
  const { jobs } = discover(rootsOf(config));
  const name = typed.replace(/\.job$/, "");
  const exact = jobs.find((job) => job.name === name) ?? jobs.find((job) => job.file === resolve(typed));
  const [only, other] = exact ? [exact] : jobs.filter((job) => basename(job.name) === name);
  if (only && !other) return only;
  if (only)
    throw new UsageProblem(typed, `this could be ${only.name} or ${other!.name}`, "Give the whole name");
  const meant = closest(
    name,
    jobs.map((job) => job.name),
  );
  throw new UsageProblem(
    typed,
    "there is no such job",
    meant ? `Write \`${meant}\`` : "Name one that `list` shows",
  );
}
