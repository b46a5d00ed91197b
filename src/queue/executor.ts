// Running one job: a command, an executable handler or a module.
import { closeSync } from "node:fs";
import type { Config } from "../config/config.ts";
import { asProblem } from "../errors.ts";
import { LogWriter } from "../log/writer.ts";
import type { Context } from "../loop/kind.ts";
import { rotationOf } from "../loop/output.ts";
import { pipe } from "../os/pipes.ts";
import type { Env } from "../os/spawn.ts";
import { pipeWriter } from "../run/child-line.ts";
import { ChildOutput } from "../run/output.ts";
import { type Attempt, type Result, resultOf } from "./attempt.ts";
import { loadEnvironment, logPath } from "./files.ts";
import { findHandler, type HandlerFile } from "./handlers.ts";
import { Hosts } from "./hosts.ts";
import { type Command, payloadFromText } from "./job.ts";
import type { Claimed } from "./store/exchange.ts";

const LAST_WORDS_BYTES = 300;

export type Work = Pick<
  Claimed,
  "id" | "type" | "payload" | "command" | "environment" | "attempts" | "timeout_ms"
>;

export interface ExecutorOptions {
  /** Where the jobs' own logs go. Without it they have none. */
  folder?: string;
  /** Begins the tag of each child. */
  tag(): string;
  /** Also gets the output, with stderr kept apart from stdout. */
  show?: ((fd: 1 | 2, bytes: Buffer) => void) | undefined;
}

type Sink = (bytes: Buffer, fd?: 1 | 2) => void;
type Spec = Parameters<Context["run"]>[0];

export class Executor implements AsyncDisposable {
  readonly hosts: Hosts;
  readonly #context: Context<"queue">;
  readonly #options: ExecutorOptions;
  #environment: { name: string; env: Env } | undefined;
  #serial = 0;

  constructor(context: Context<"queue">, options: ExecutorOptions) {
    this.#context = context;
    this.#options = options;
    this.hosts = new Hosts(context, this.#nextTag);
  }

  readonly #nextTag = () => `${this.#options.tag()}.${++this.#serial}`;

  /** Gives the function that starts each of a batch of jobs, which share one look at the cfg and the handlers. */
  forBatch(): (job: Work) => Attempt {
    const config = this.#context.config();
    const handlers = new Map<string, HandlerFile>();
    const handlerOf = (type: string) =>
      handlers.getOrInsertComputed(type, () => findHandler(config.handlers, type));
    return (job) => {
      let log: LogWriter | undefined;
      const { folder, show } = this.#options;
      const sink: Sink = (bytes, fd = 1) => {
        const rotation = rotationOf(config);
        if (folder)
          (log ??= new LogWriter({
            logfile: logPath({ folder }, job.id),
            rotation,
            timestamps: false,
          })).write(bytes);
        this.#context.log.write(bytes);
        show?.(fd, bytes);
      };
      try {
        const attempt =
          job.type === null
            ? this.#command(job, config, sink)
            : this.#typed(job, handlerOf(job.type), config, sink);
        return { ...attempt, done: attempt.done.then((result) => (log?.close(), result)) };
      } catch (error) {
        const result: Result = {
          status: "failed",
          message: asProblem(error).message,
          exit: null,
          final: true,
        };
        return { done: Promise.resolve(result), stop() {} };
      }
    };
  }

  #command(job: Work, config: Config<"queue">, sink: Sink): Attempt {
    const { run: command, cwd, vars } = JSON.parse(job.command!) as Command;
    const { environment: name } = job;
    if (name && this.#environment?.name !== name)
      this.#environment = { name, env: loadEnvironment({ folder: this.#options.folder! }, name) };
    const env = name ? this.#environment!.env : config.env;
    return this.#child(
      { command, cwd, env, vars: { ...vars, PWD: cwd }, timeoutMs: job.timeout_ms ?? config.timeout },
      sink,
    );
  }

  #typed(job: Work, { path, isModule }: HandlerFile, config: Config<"queue">, sink: Sink): Attempt {
    const { id, attempts: attempt } = job;
    const payload = payloadFromText(`job ${id}`, job.payload || "{}");
    const timeoutMs = job.timeout_ms ?? config.timeout;
    if (isModule)
      return this.hosts.start(config, { id, type: job.type!, attempt, path, payload }, timeoutMs, sink);

    const [stdin, write] = pipe();
    pipeWriter(write).end(`${payload}\n`);
    let lastWords = "";
    const listening: Sink = (bytes, fd) => {
      lastWords = (lastWords + bytes.subarray(-LAST_WORDS_BYTES).toString()).slice(-LAST_WORDS_BYTES);
      sink(bytes, fd);
    };
    const vars = { CTL_JOB: `${id}`, CTL_ATTEMPT: `${attempt}` };
    try {
      return this.#child({ command: [path], stdin, vars, timeoutMs }, listening, () =>
        lastWords.trim().split("\n").at(-1)!,
      );
    } finally {
      closeSync(stdin);
    }
  }

  #child(spec: Spec, sink: Sink, detail?: () => string): Attempt {
    const out = new ChildOutput(sink);
    const err = this.#options.show && new ChildOutput((bytes) => sink(bytes, 2));
    const child = this.#context.run({
      ...spec,
      stdout: out.fd,
      stderr: (err ?? out).fd,
      tag: this.#nextTag(),
    });
    out.handedOver();
    err?.handedOver();
    const done = child.done.then((exit) => {
      out.finish();
      err?.finish();
      return resultOf(exit, detail?.());
    });
    return { pid: child.pid, done, stop: () => void child.stop() };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.hosts[Symbol.asyncDispose]();
  }
}
