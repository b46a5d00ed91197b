// The `.lst` format: one task a line, in SHELL or PYTHON mode, with or without the wait column.
import { parseDuration } from "../../config/duration.ts";
import { splitLines } from "../../config/text-file.ts";
import { duration, integer, readValue } from "../../config/values.ts";
import { Refusal } from "../refusal.ts";
import { splitArguments, splitOutsideQuotes, withoutDoubleQuotes } from "./fields.ts";
import { checkedTask, expandVariables, logPath, SHELL_WORKER, type Surroundings, type Task } from "./task.ts";

const MAX_LINES = 400_000;
const WAIT = 3;
const FIRST_COLUMNS = ["ID", "PARENT_IDS", "MAX_ATTEMPTS", "RETRY_WAIT_TIME", "PROCESS_NAME"];
export const COLUMNS = {
  SHELL: [...FIRST_COLUMNS, "SHELL_COMMAND", "LOGFILE"],
  PYTHON: [...FIRST_COLUMNS, "MODULE_NAME", "WORKER_NAME", "ARGUMENTS", "LOGFILE"],
};
type Mode = keyof typeof COLUMNS;
const LEAST_FIELDS = { SHELL: 6, PYTHON: 7 };

export const readId = integer(0, Number.MAX_SAFE_INTEGER);
export const readAttempts = integer(0, 1_000_000);
export const readParents = (field: string) =>
  field
    .split(",")
    .map(integer(-1, Number.MAX_SAFE_INTEGER))
    .filter((id) => id !== -1);

interface Row {
  where: string;
  fields: string[];
}

interface Layout {
  mode: Mode;
  hasWait: boolean;
}

function rowOf(line: string, where: string, surroundings: Surroundings): Row {
  const { parts, loneQuote } = splitOutsideQuotes(line, "|");
  if (loneQuote) {
    const fix = "Close it, or put it inside quotes of the other kind";
    throw new Refusal(where, `a ${loneQuote} is never closed, so the fields cannot be told apart`, fix);
  }
  while (parts.at(-1) === "") parts.pop();
  return { where, fields: parts.map((field) => expandVariables(field, surroundings, where)) };
}

const isReference = (field: string) => /^\$ENV\{\w+\}$/.test(field);

function mayBeWait({ fields }: Row): boolean {
  const field = fields[WAIT];
  if (field === undefined) return false;
  return /^-?[\d.,]*$/.test(field) || isReference(field) || parseDuration(field) !== undefined;
}

/** One layout holds for the whole file, so that a slip in one line is an error and does not shift its fields. */
function layoutOf(comments: readonly string[], rows: readonly Row[]): Layout {
  const headers = comments.map((line) =>
    line
      .replace(/^#+|\s/g, "")
      .toUpperCase()
      .split("|"),
  );
  const named = headers.find(([first]) => first === "SHELL" || first === "PYTHON")?.[0] as Mode | undefined;
  const columns = headers.find((names) => names.includes("PARENT_IDS"));
  const mode = named ?? (columns?.includes("SHELL_COMMAND") ? "SHELL" : "PYTHON");
  if (!columns) return { mode, hasWait: rows.some(mayBeWait) };
  // A header copied from a manual may lack the column that the lines have.
  const overflows =
    rows.some(({ fields }) => fields.length === COLUMNS[mode].length) && rows.every(mayBeWait);
  return { mode, hasWait: columns.some((name) => name.includes("WAIT")) || overflows };
}

const PIPE_FIX = "Put a pipe inside quotes, as in `sh -c 'a | b'`";

/** In `ls | wc -l`, the second command stands where the log should. */
function looksLikeCommand(field: string): boolean {
  if (/^[^\s/.$"]+(\s|$)|\s[-<>]/.test(field)) return true;
  return /^(\/usr(\/local)?)?\/s?bin\/|\.(sh|bash|py|pl|rb|awk|[cm]?[jt]s)(\s|$)/.test(field);
}

function taskOf(
  { where, fields: written }: Row,
  { mode, hasWait }: Layout,
  surroundings: Surroundings,
): Task {
  const fields = hasWait || written.length < WAIT ? written : written.toSpliced(WAIT, 0, "0");
  const shape = () => `Write ${COLUMNS[mode].filter((_, column) => hasWait || column !== WAIT).join("|")}`;
  if (fields.length < LEAST_FIELDS[mode]) {
    const fix = mode === "SHELL" ? shape() : `${shape()}, or begin a list of commands with \`#SHELL\``;
    throw new Refusal(where, `this line has too few fields (${written.length})`, fix, "lookup");
  }
  if (fields.length > COLUMNS[mode].length)
    throw new Refusal(where, `this line has too many fields (${written.length})`, `${shape()}. ${PIPE_FIX}`);

  const read = <T>(column: number, reader: (text: string) => T, blank?: T) => {
    const field = fields[column]!;
    if (blank !== undefined && (field === "" || (!surroundings.env && isReference(field)))) return blank;
    return readValue(where, `${FIRST_COLUMNS[column]} = ${field}`, () => reader(field));
  };
  const [name = "", ...rest] = fields.slice(WAIT + 1);
  if (/^[^"'].*\|/.test(name))
    throw new Refusal(where, "a quote in the name runs on into the next field", "Take it out of the name");
  const log = (mode === "SHELL" ? rest[1] : rest[3]) ?? "";
  if (mode === "SHELL" && looksLikeCommand(log)) {
    const fix = `${PIPE_FIX}, or give the log a name such as \`./task.log\``;
    throw new Refusal(where, "the last field reads as a command, and would be taken for the log", fix);
  }
  return checkedTask({
    id: read(0, readId),
    name,
    where,
    parents: read(1, readParents),
    attempts: read(2, readAttempts, 1),
    retryWaitMs: read(WAIT, duration, 0),
    module: mode === "SHELL" ? SHELL_WORKER.module : rest[0]!,
    worker: mode === "SHELL" ? SHELL_WORKER.worker : rest[1]!,
    arguments: mode === "SHELL" ? [rest[0]!] : splitArguments(rest[2] ?? ""),
    logfile: logPath(withoutDoubleQuotes(log), surroundings),
    state: "pending",
    elapsedMs: 0,
  });
}

export function parseList(file: string, content: string, surroundings: Surroundings): Task[] {
  if (/^\s*\{/.test(content)) throw new Refusal(file, "this is JSON, and not a list", "Add `--serde json`");
  const headers: string[] = [];
  const rows: Row[] = [];
  const lines = splitLines(content, MAX_LINES + 1);
  if (lines.length > MAX_LINES)
    throw new Refusal(file, `this is over the limit of ${MAX_LINES} lines`, "Split the batch");
  lines.forEach((written, index) => {
    const line = written.trim();
    if (/^[|\s]*$/.test(line)) return;
    if (!line.startsWith("#") && !/^ID\s*\|\s*PARENT_IDS/i.test(line))
      rows.push(rowOf(line, `${file}:${index + 1}`, surroundings));
    else if (rows.length === 0) headers.push(line);
  });
  const layout = layoutOf(headers, rows);
  return rows.map((row) => taskOf(row, layout, surroundings));
}
