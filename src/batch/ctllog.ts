// The `.ctllog`: a run's tasks and their states, as text that a user may edit before a restart.
import { closeSync, fdatasync, openSync, writeSync } from "node:fs";
import { readTextFile, splitLines } from "../config/text-file.ts";
import { duration, readValue } from "../config/values.ts";
import { replaceFile } from "../os/files.ts";
import { Refusal } from "./refusal.ts";
import { COLUMNS, readAttempts, readId, readParents } from "./tasks/list.ts";
import { LETTERS, stateOfLetter, type Task } from "./tasks/task.ts";

const VERSION = "#PYTHON|ctl state 1";
const NAMES = [...COLUMNS.PYTHON.toSpliced(4, 0, "STATUS", "ELAPSED_TIME"), "TIMEOUT"];
const HEADER = `${VERSION}\n#${NAMES.join("|")}\n`;
const MAX_BYTES = 256 * 1024 * 1024;
const LONGEST_SHOWN_SECONDS = 100 * 3600 - 1;

// Quotes cannot hold every text, so separators are written as in a URL. %00 is an empty argument.
const escaped = (text: string, separators = /[|\r\n]|%(?=25|7C|2C|0[0AD])/g) =>
  text.replace(separators, encodeURIComponent);
const escapedArgument = (text: string) => escaped(text, /[,|\r\n]|%(?=25|7C|2C|0[0AD])/g) || "%00";
const unescaped = (text: string) =>
  text.replace(/%(?:25|7C|2C|0[0AD])/g, (code) => (code === "%00" ? "" : decodeURIComponent(code)));

/** `HH:MM:SS`, always of that length. */
export function clock(ms: number): string {
  const seconds = Math.min(Math.floor(ms / 1000), LONGEST_SHOWN_SECONDS);
  const two = (count: number) => `${Math.floor(count)}`.padStart(2, "0");
  return `${two(seconds / 3600)}:${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
}

const beforeProgress = ({ id, parents, attempts, retryWaitMs }: Task) =>
  `${id}|${parents.join() || -1}|${attempts}|${retryWaitMs / 1000}|`;
const progressOf = ({ state, elapsedMs }: Task) => `${LETTERS[state]}|${clock(elapsedMs)}`;

function lineOf(task: Task): string {
  const { name, module, worker, logfile = "", timeoutMs } = task;
  const what = `${escaped(name)}|${escaped(module)}|${escaped(worker)}|${task.arguments.map(escapedArgument).join()}`;
  return `${beforeProgress(task)}${progressOf(task)}|${what}|${escaped(logfile)}|${timeoutMs ? timeoutMs / 1000 : ""}\n`;
}

const byId = (tasks: readonly Task[]) => tasks.toSorted((a, b) => a.id - b.id);

export const formatCtllog = (tasks: readonly Task[]) => HEADER + byId(tasks).map(lineOf).join("");

function taskOf(line: string, where: string): Task {
  const fields = line.split("|");
  if (fields.length !== NAMES.length) {
    const fix = "Write a `|` inside a field as %7C, or run without -r to start afresh";
    throw new Refusal(where, `this line has ${fields.length} fields, and not ${NAMES.length}`, fix);
  }
  const read = <T>(column: number, reader: (text: string) => T) =>
    readValue(where, `${NAMES[column]} = ${fields[column]}`, () => reader(fields[column]!));
  const [status = "", elapsed = "", name = "", module = "", worker = "", args, logfile, timeout] =
    fields.slice(4);
  const state = stateOfLetter(status);
  if (!state) throw new Refusal(where, `\`${status}\` is not a status`, "Write C, N or P");
  return {
    id: read(0, readId),
    name: unescaped(name),
    where,
    parents: read(1, readParents),
    attempts: read(2, readAttempts),
    retryWaitMs: read(3, duration),
    timeoutMs: timeout?.trim() ? read(11, duration) : undefined,
    module: unescaped(module),
    worker: unescaped(worker),
    arguments: args ? args.split(",").map(unescaped) : [],
    logfile: logfile ? unescaped(logfile) : undefined,
    state,
    elapsedMs: elapsed.split(":").reduce((sum, part) => sum * 60 + Number(part), 0) * 1000 || 0,
  };
}

export function readCtllog(path: string): Task[] {
  const lines = splitLines(readTextFile(path, MAX_BYTES));
  if (!lines.some((line) => line.trim() === VERSION)) {
    const fix = "Resume with the program that did, or run without -r to start afresh";
    throw new Refusal(path, "this version of ctl did not write this state", fix);
  }
  return lines.flatMap((line, index) => (/^\s*(#|$)/.test(line) ? [] : taskOf(line, `${path}:${index + 1}`)));
}

/** A state has a fixed width, so each change is one small write in place, and the file is whole at every moment. */
export class Checkpoints implements Disposable {
  readonly #fd: number;
  readonly #offsets = new Map<Task, number>();

  constructor(path: string, tasks: readonly Task[]) {
    let offset = HEADER.length;
    const lines = byId(tasks).map((task) => {
      const line = lineOf(task);
      this.#offsets.set(task, offset + beforeProgress(task).length);
      offset += Buffer.byteLength(line);
      return line;
    });
    replaceFile(path, HEADER + lines.join(""), { durable: true });
    this.#fd = openSync(path, "r+");
  }

  save(task: Task): void {
    writeSync(this.#fd, progressOf(task), this.#offsets.get(task));
  }

  /** Bounds what a power cut can undo. If it fails, the worst result is that a task runs again. */
  sync(): void {
    fdatasync(this.#fd, () => {});
  }

  [Symbol.dispose](): void {
    closeSync(this.#fd);
  }
}
