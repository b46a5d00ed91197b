import { closeSync, openSync, readSync } from "node:fs";
import { decodeText, splitLines } from "../../config/text-file.ts";
import { formatSize } from "../../config/values.ts";
import { UsageProblem } from "../../errors.ts";
import { type Client, enqueue, pushJobs, refuseUnknownTypes } from "../../queue/client.ts";
import { checkPlacement, checkType, payloadFromText } from "../../queue/job.ts";
import type { Added } from "../../queue/store/add.ts";
import { parseOptions } from "../options.ts";
import { print, write } from "../print.ts";
import { commandJobs } from "./commands.ts";
import { seeToWorker, withStore } from "./open.ts";

const MAX_INPUT_BYTES = 64 * 1024 * 1024;
const MAX_INPUT_LINES = 1_000_000;
const text = { type: "string" } as const;
const OPTIONS = {
  priority: text,
  after: text,
  delay: text,
  attempts: text,
  timeout: text,
  key: text,
  from: text,
  wait: { type: "boolean" },
} as const;

/** The lines that are not blank, each with its place. It may be a pipe, whose size is not known beforehand. */
function linesFrom(path: string): { line: string; where: string }[] {
  const name = path === "-" ? "stdin" : path;
  const fd = path === "-" ? 0 : openSync(path, "r");
  // Pages that are never touched cost nothing.
  const buffer = Buffer.allocUnsafeSlow(MAX_INPUT_BYTES + 1);
  let length = 0;
  for (
    let count;
    length < buffer.length && (count = readSync(fd, buffer, length, buffer.length - length, null));
  )
    length += count;
  if (fd !== 0) closeSync(fd);
  const lines =
    length > MAX_INPUT_BYTES
      ? undefined
      : splitLines(decodeText(name, buffer.subarray(0, length)).trimEnd(), MAX_INPUT_LINES + 1);
  if (!lines || lines.length > MAX_INPUT_LINES)
    throw new UsageProblem(
      name,
      `this is over the limit of ${formatSize(MAX_INPUT_BYTES)} or ${MAX_INPUT_LINES} lines`,
      "Add it in parts",
    );
  return lines.flatMap((line, index) =>
    line.trim() ? { line: line.trim(), where: `${name}:${index + 1}` } : [],
  );
}

async function conclude(client: Client, added: readonly Added[], wait: boolean | undefined): Promise<number> {
  const ids = added.map(({ id }) => id);
  write(ids.map((id) => `${id}\n`).join(""));
  await seeToWorker(client);
  return wait ? (await import("./wait.ts")).waitFor(client, ids) : 0;
}

export const add = withStore("add", async (client, args, where) => {
  const { values, positionals } = parseOptions(
    where,
    args,
    { ...OPTIONS, env: { ...text, multiple: true } },
    `Put \`--\` before the command, or see \`${where} -h\``,
  );
  if (positionals.length > 0 === (values.from !== undefined))
    throw new UsageProblem(
      where,
      "this takes a command, or a file of them",
      "Write `-- COMMAND...` or `--from FILE`",
    );
  const placement = checkPlacement(where, values, "--");
  const runs =
    values.from === undefined
      ? [positionals]
      : linesFrom(values.from).flatMap(({ line }) => (line.startsWith("#") ? [] : line));
  const jobs = commandJobs(where, client.store, runs, placement, values.env);
  return conclude(client, await enqueue(client, jobs), values.wait);
});

export const push = withStore("push", async (client, args, where) => {
  const { values, positionals } = parseOptions(where, args, OPTIONS);
  if (positionals.length === 0 || positionals.length > (values.from === undefined ? 2 : 1))
    throw new UsageProblem(
      where,
      "this takes a type, and then a payload or `--from FILE`",
      `Write \`push TYPE '{"id":7}'\``,
    );
  const type = checkType(where, positionals[0]);
  const placement = checkPlacement(where, values, "--");
  const payloads =
    values.from === undefined ? [{ line: positionals[1] ?? "{}", where }] : linesFrom(values.from);
  const jobs = payloads.map((each) => ({
    ...placement,
    type,
    payload: payloadFromText(each.where, each.line),
  }));
  await refuseUnknownTypes(client.config, jobs);
  const added = await pushJobs(client, jobs);
  if (client.config.jobs.enabled) return conclude(client, added, values.wait);
  print(`${type} completed${jobs.length === 1 ? "" : ` ${jobs.length} times`}`);
  return 0;
});
