// Reads a job file, once for each edit.
import { readFileSync } from "node:fs";
import { MAX_CFG_BYTES } from "../config/text-file.ts";
import { formatSize } from "../config/values.ts";
import { Problem, reasonOf } from "../errors.ts";
import { statOf } from "../os/files.ts";
import type { Env } from "../os/spawn.ts";
import type { Job } from "./discover.ts";
import { type Header, readHeader } from "./header.ts";
import { type Shape, shapeOf } from "./shape.ts";
import { type Gate, stampFolder } from "./stamps.ts";

export interface Runnable extends Header, Shape {
  /** Changes with each edit. */
  edition: string;
  /** Worth saying once, though the job runs. */
  warning: string | undefined;
  problem?: undefined;
}

export type JobFile = Runnable | { edition: string; problem: string };

function inspect({ path, file }: Job, size: number): Omit<Runnable, "edition"> {
  if (size > MAX_CFG_BYTES)
    throw new Problem(path, `this is over the limit of ${formatSize(MAX_CFG_BYTES)}`, "Make it smaller");
  // Not `readTextFile`: bash takes any bytes, so a Latin-1 comment must not stop a job.
  const source = readFileSync(file, "utf8");
  let warning: Problem | undefined;
  if (source.startsWith("\ufeff"))
    warning = new Problem(path, "bash takes its byte-order mark for a command", "Save it without one");
  if (source.includes("\r")) {
    const ends = source.includes("\r\n") ? "Windows (CRLF)" : "CR";
    warning = new Problem(
      path,
      `this has ${ends} line ends, which bash misreads`,
      "Save it with LF line ends",
    );
    // One further down may be data.
    if (/^[^\n]*\r/.test(source)) throw warning;
  }
  return { ...readHeader(path, source), ...shapeOf(source), warning: warning?.message };
}

/** Undefined if it has gone. `known` is given back if the file has not changed since. */
export function readJobFile(job: Job, known?: JobFile): JobFile | undefined {
  let edition = "";
  try {
    const stats = statOf(job.file);
    if (!stats) return undefined;
    edition = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    return known?.edition === edition ? known : { ...inspect(job, stats.size), edition };
  } catch (error) {
    if (error instanceof Problem) return { edition, problem: error.message };
    const fix = "Check the path and its permissions";
    return { edition: "", problem: new Problem(job.path, `cannot read it: ${reasonOf(error)}`, fix).message };
  }
}

/** A file's spelt-out gates, with the stamps that they would use. */
export function gatesOf({ gates }: Shape, { env, cwd }: { env: Env; cwd: string }): Gate[] {
  const folder = stampFolder(env, cwd);
  return gates.map((gate) => ({ ...gate, stamp: `${folder}/${gate.tag}` }));
}
