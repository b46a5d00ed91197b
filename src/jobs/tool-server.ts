// Answers the calls that jobs make to their tools. A call is one line on a FIFO that all jobs share,
// and its reply goes to a FIFO that is named after the calling shell. See assets/job-tools/functions.bash.
import { closeSync, constants, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { ignoring } from "../errors.ts";
import { entriesOf, makePrivateFolder, statOf } from "../os/files.ts";
import { ctlHome } from "../os/folders.ts";
import { byLine, PipeReader } from "../os/pipe-reader.ts";
import { ensureFifo } from "../os/pipes.ts";
import { identify } from "../os/processes.ts";
import type { ToolCall, ToolReply } from "./tool.ts";

const SEPARATOR = "\x1f";
/** What a pipe is sure to take at once. For a longer reply the job runs the command itself. */
const LONGEST_REPLY = 4096;
const ASK_THE_COMMAND = "-\n";

export type Answer = (tool: string, call: ToolCall) => ToolReply;

/** For `printf %b`. */
const escaped = (text = "") =>
  text.replace(/[\\\0\n\x1f]/g, (char) => `\\0${char.charCodeAt(0).toString(8).padStart(3, "0")}`); // oxlint-disable-line no-control-regex

function replyLine({ status, stdout, stderr }: ToolReply): string {
  const line = `${[status, escaped(stdout), escaped(stderr)].join(SEPARATOR)}\n`;
  return Buffer.byteLength(line) > LONGEST_REPLY ? ASK_THE_COMMAND : line;
}

export class ToolServer implements Disposable {
  readonly #home = join(ctlHome(), "jobs", "tools");
  readonly folder = join(this.#home, `${process.pid}`);
  readonly #runs = new Map<string, { answer: Answer; shell: string }>();
  #reader: PipeReader | undefined;

  /** Makes the FIFO, anew if someone has removed it. */
  open(): void {
    const path = join(this.folder, "ask");
    if (this.#reader && statOf(path)) return;
    for (const pid of entriesOf(this.#home)) {
      if (!identify(Number(pid))) rmSync(join(this.#home, pid), { recursive: true, force: true });
    }
    makePrivateFolder(this.folder);
    ensureFifo(path);
    this.#reader?.close();
    this.#reader = new PipeReader(openSync(path, "r+"), byLine(this.#handle));
    this.#reader.watch();
  }

  /** Answers for one run until disposed of. Its own shell's FIFO is made here, which saves it a process. */
  serve(run: string, pid: number, answer: Answer): Disposable {
    const path = join(this.folder, `${pid}`);
    this.#runs.set(run, { answer, shell: `${pid}` });
    ignoring(["EEXIST", "ENOENT", "ENOSPC"], () => ensureFifo(path));
    return {
      [Symbol.dispose]: () => {
        this.#runs.delete(run);
        rmSync(path, { force: true });
      },
    };
  }

  readonly #handle = (line: string): void => {
    const [caller = "", id = "", cwd = "", ...words] = line.split(SEPARATOR).slice(0, -1);
    if (!/^\d+$/.test(caller)) return;
    const variables = words.splice(0, words.indexOf("") + 1).slice(0, -1);
    const env = Object.fromEntries(variables.map((pair) => pair.split(/=(.*)/s)));
    const [tool = "", ...args] = words;
    const run = this.#runs.get(id);
    const path = join(this.folder, caller);
    const fd = ignoring(["ENXIO", "ENOENT"], () => openSync(path, constants.O_WRONLY | constants.O_NONBLOCK));
    if (caller !== run?.shell) rmSync(path, { force: true });
    if (fd === undefined) return;
    const reply = run ? replyLine(run.answer(tool, { args, env, cwd })) : ASK_THE_COMMAND;
    ignoring(["EPIPE"], () => writeSync(fd, reply));
    closeSync(fd);
  };

  [Symbol.dispose](): void {
    if (!this.#reader) return;
    this.#reader.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
