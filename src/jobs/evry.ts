import { appendFileSync, mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { DAY, HOUR, MINUTE, SECOND, sumTerms, unitTable } from "../config/duration.ts";
import { counted } from "../config/values.ts";
import { asProblem, Problem } from "../errors.ts";
import { type Gate, isTag, type Passage, stampFolder, tryGate } from "./stamps.ts";
import type { ToolCall, ToolReply } from "./tool.ts";

export const NOT_DUE = 2;
const EXIT_HELP = 10;

const HELP = `evry lets a command run at most once in a period: evry 2 weeks -scrape && scrape

  evry DURATION -TAG       exit 0 and note the time if DURATION has passed since TAG last did; else exit 2
  evry location -TAG       print the file that holds TAG's time; remove it to make TAG due
  evry duration DURATION   print DURATION in seconds
  evry help

A duration is whole numbers with units, such as \`90s\`, \`1h30m\` or \`1 month, 2 days\`.
The units are second, minute, hour, day, week, month and year.

EVRY_DIR moves the stamps. EVRY_DEBUG explains each decision on stderr, and EVRY_JSON on stdout.
EVRY_PARSE_ERROR_LOG names a file that bad durations are added to.
`;

const UNITS = unitTable({
  "s sec second": SECOND,
  "m min minute": MINUTE,
  "h hr hour": HOUR,
  "d dy day": DAY,
  "w wk week": 7 * DAY,
  "mo month": 30 * DAY,
  "y yr year": 31_556_952 * SECOND,
});

export const parsePeriod = (text: string) => (text.includes(".") ? undefined : sumTerms(text, UNITS));

/** To evry, `ms` is the plural of `m`. */
export const saysMs = (text: string) => /[\d_] *ms(?![a-z])/.test(text);

/** `1 day, 2 hours`, rounded down to seconds. */
export function inWords(ms: number): string {
  let left = ms;
  return Object.entries({ day: DAY, hour: HOUR, minute: MINUTE, second: SECOND })
    .flatMap(([unit, size]) => {
      const count = Math.floor(left / size);
      left %= size;
      return count ? counted(count, unit) : [];
    })
    .join(", ");
}

export function readArguments(args: readonly string[]) {
  const parts = args.filter((arg) => arg.startsWith("-")).map((arg) => arg.slice(1));
  const words = args.filter((arg) => !arg.startsWith("-"));
  const verb = words[0] === "location" || words[0] === "duration" ? words.shift()! : "check";
  return {
    verb: args.includes("help") || args.includes("--help") ? "help" : verb,
    tag: parts.length > 0 ? parts.join("_") : undefined,
    period: words.join(" "),
  };
}

/** Collects evry's records, and gives them in the form that the environment asks for. */
class Report {
  stdout = "";
  stderr = "";
  readonly json: boolean;
  readonly #debug: boolean;
  readonly #records: { type: string; body: string }[] = [];

  constructor({ EVRY_JSON, EVRY_DEBUG }: ToolCall["env"]) {
    this.json = EVRY_JSON !== undefined;
    this.#debug = EVRY_DEBUG !== undefined;
  }

  add(type: string, body: string | number): void {
    if (this.json) this.#records.push({ type, body: `${body}` });
    else if (this.#debug || type === "error") this.stderr += `${type}:${body}\n`;
  }

  addTime(type: string, ms: number): void {
    if (!this.json) return;
    this.add(type, ms);
    this.add(`${type}_pretty`, inWords(ms));
  }

  warn(where: string, wrong: string, fix: string): void {
    this.stderr += `Warning: ${new Problem(where, wrong, fix).message}\n`;
  }

  end(status: number): ToolReply {
    const records = this.json ? `${JSON.stringify(this.#records)}\n` : "";
    return { status, stdout: this.stdout + records, stderr: this.stderr };
  }
}

function explain(report: Report, { ms, stamp }: Gate, { found, leftMs }: Passage): ToolReply {
  const period = inWords(ms);
  if (leftMs !== undefined) {
    // Scripts read these lines, so "code 1" stays as the original has it.
    report.add("log", `${period} (${ms}ms) haven't elapsed since last run, exiting with code 1`);
    report.add("log", `Will next be able to run in '${inWords(leftMs)}' (${leftMs}ms)`);
    report.addTime("till_next", leftMs);
    return report.end(NOT_DUE);
  }
  if (found === "damaged")
    report.warn(stamp, "this stamp held no time", "It counts as due, and is good again");
  report.add(
    "log",
    found === "missing"
      ? "Tag file doesn't exist, creating and exiting with code 0"
      : `Has been more than '${period}' (${ms}ms) since last succeeded, writing to tag file, exiting with code 0`,
  );
  return report.end(0);
}

const usage = (wrong: string) => ({ status: EXIT_HELP, stdout: HELP, stderr: `Error: ${wrong}\n` });

function answer({ args, env, cwd }: ToolCall, pass: (gate: Gate) => Passage): ToolReply {
  const { verb, tag: given, period } = readArguments(args);
  if (verb === "help") return { status: EXIT_HELP, stdout: HELP };
  if (verb !== "location" && !period) return usage("give a duration, such as `1 day`");
  if (verb !== "duration" && given === undefined) return usage("give a tag, such as `-backup`");
  const tag = given ?? "";
  if (!isTag(tag) && (verb === "check" || (verb === "location" && tag)))
    throw new Problem("evry", `${JSON.stringify(tag)} cannot be a tag`, "Use a plain name, as in `-backup`");

  const folder = stampFolder(env, cwd);
  const stamp = `${folder}/${tag}`;
  const report = new Report(env);
  mkdirSync(folder, { recursive: true });
  report.add("tag_name", tag);
  report.add("data_directory", folder);
  if (verb === "location") {
    report.stdout = `${stamp}\n`;
    if (!tag) report.stderr += "Error: the tag is empty, so this is the folder of all stamps\n";
    return report.end(0);
  }

  const ms = parsePeriod(period);
  if (ms === undefined) {
    report.add("error", `couldn't parse '${period}' into a duration`);
    if (env.EVRY_PARSE_ERROR_LOG)
      appendFileSync(resolve(cwd, env.EVRY_PARSE_ERROR_LOG), `Could not parse: ${period} -${tag}\n`);
    return report.end(1);
  }
  if (saysMs(period)) report.warn("evry", `the \`ms\` in '${period}' means minutes`, "Write `m` or `min`");
  if (verb === "duration") {
    report.add("duration", ms);
    report.add("duration_seconds", ms / SECOND);
    report.add("duration_pretty", inWords(ms));
    if (!report.json) report.stdout = `${ms / SECOND}\n`;
    return report.end(0);
  }
  report.add("log", `parsed '${period}' into ${ms}ms`);
  report.addTime("duration", ms);
  const gate = { tag, ms, stamp };
  return explain(report, gate, pass(gate));
}

/** The `evry` command. A job's runner gives its own `pass`, to learn of each gate. */
export function evry(call: ToolCall, pass: (gate: Gate) => Passage = tryGate): ToolReply {
  try {
    return answer(call, pass);
  } catch (error) {
    return { status: 1, stderr: `Error: ${asProblem(error, "evry").message}\n` };
  }
}
