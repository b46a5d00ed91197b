// A job on its way into the store, and the checks that every interface applies to it.
import { DAY } from "../config/duration.ts";
import { MAX_ATTEMPTS, MAX_DAYS } from "../config/kinds/queue.ts";
import * as values from "../config/values.ts";
import { reasonOf, UsageProblem } from "../errors.ts";
import type { JobStatus, PushOptions, TypedJob } from "./types.ts";

export const STATUSES: readonly JobStatus[] = ["pending", "processing", "completed", "failed"];
const MAX_PAYLOAD_BYTES = 1024 * 1024;
const MAX_KEY_BYTES = 1024;
const MAX_PRIORITY = 1_000_000_000;

/** What the `command` column holds, as JSON. */
export interface Command {
  version: 1;
  /** An exact argv, or a shell line. */
  run: string[] | string;
  cwd: string;
  /** Laid over the stored environment, or over the worker's if none was stored. */
  vars?: Record<string, string>;
}

export interface Placement {
  priority: number;
  after: number | undefined;
  delayMs: number | undefined;
  timeoutMs: number | undefined;
  attempts: number | undefined;
  key: string | undefined;
}

/** `payload` and `command` are JSON text. `environment` names a file: see files.ts. */
export type NewJob = Placement &
  ({ type: string; payload: string } | { command: string; environment: string | undefined });

const isTypeName = (type: unknown): type is string =>
  typeof type === "string" && /^\w[\w.:-]{0,127}$/.test(type);

export function checkType(where: string, type: unknown): string {
  if (isTypeName(type)) return type;
  throw new UsageProblem(
    where,
    `${JSON.stringify(type)?.slice(0, 80)} is not a job type`,
    "Use up to 128 letters, digits, `_`, `-`, `.` and `:`, beginning with a letter or digit",
  );
}

export function checkSize(where: string, json: string, what = "payload"): string {
  if (Buffer.byteLength(json) <= MAX_PAYLOAD_BYTES) return json;
  throw new UsageProblem(
    where,
    `the ${what} is over the limit of ${values.formatSize(MAX_PAYLOAD_BYTES)}`,
    "Keep the data elsewhere, and pass its name",
  );
}

/** JSON as a user typed it. The text is kept, so a number too long for JavaScript reaches an executable whole. */
export function payloadFromText(where: string, text: string): string {
  const json = checkSize(where, text.trim());
  try {
    JSON.parse(json);
    return json;
  } catch (error) {
    const wrong = `the payload is not JSON (${reasonOf(error).replace(/\s+/g, " ")})`;
    throw new UsageProblem(where, wrong, `Write one such as '{"id":7}'`);
  }
}

function payloadFromValue(where: string, value: unknown = {}): string {
  let json: string | undefined;
  let reason = `it is a ${typeof value}`;
  try {
    json = JSON.stringify(value);
  } catch (error) {
    reason = reasonOf(error).split("\n")[0]!;
  }
  if (json !== undefined) return checkSize(where, json);
  throw new UsageProblem(where, `the payload cannot be written as JSON (${reason})`, "Pass plain data");
}

export const readId = values.integer(1, Number.MAX_SAFE_INTEGER);

function readSpan(text: string, read: (text: string) => number): number {
  const ms = read(text);
  if (ms <= MAX_DAYS * DAY) return ms;
  throw new values.BadValue(`is over the limit of ${MAX_DAYS} days`, "Write a shorter one");
}

function readKey(text: string): string {
  if (text && Buffer.byteLength(text) <= MAX_KEY_BYTES && text.isWellFormed() && !text.includes("\0"))
    return text;
  throw new values.BadValue("is not a key", `Write a text of 1 to ${MAX_KEY_BYTES} bytes`);
}

/** Options as a program passes them, or as they were typed. `flag` goes before a name in an error. */
export function checkPlacement(
  where: string,
  options: { [Name in keyof PushOptions]?: unknown },
  flag = "",
): Placement {
  function option<T>(name: keyof PushOptions, read: (text: string) => T, unit = ""): T | undefined {
    const value = options[name];
    if (value === undefined || value === null) return undefined;
    const text = typeof value === "number" && unit ? `${Math.ceil(value)}${unit}` : `${value}`;
    return values.readValue(where, `${flag}${name} ${text}`, () => {
      if (typeof value === "string" || typeof value === "number") return read(text);
      throw new values.BadValue("is neither a number nor a text", "Pass one of the two");
    });
  }
  return {
    priority: option("priority", values.integer(-MAX_PRIORITY, MAX_PRIORITY)) ?? 0,
    after: option("after", readId),
    delayMs: option("delay", (text) => readSpan(text, values.duration), "ms") || undefined,
    timeoutMs: option("timeout", (text) => readSpan(text, values.positiveDuration), "ms"),
    attempts: option("attempts", values.integer(1, MAX_ATTEMPTS)),
    key: option("key", readKey),
  };
}

export type NewTypedJob = Extract<NewJob, { type: string }>;

/** A typed job as a program gives it. Throws a `UsageProblem` if any part is wrong. */
export const checkTypedJob = (where: string, job: TypedJob): NewTypedJob => ({
  type: checkType(where, job.type),
  payload: payloadFromValue(where, job.payload),
  ...checkPlacement(where, job),
});
