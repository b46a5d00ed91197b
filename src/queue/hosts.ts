// Module handlers share one host process. When that dies or must be killed, each job in it runs again alone,
// and only a job that had a host to itself is blamed.
import type { Config } from "../config/config.ts";
import { bundled } from "../install.ts";
import type { Context } from "../loop/kind.ts";
import { fingerprint } from "../os/files.ts";
import { after } from "../os/wait.ts";
import type { Child } from "../run/child.ts";
import { ChildLine } from "../run/child-line.ts";
import { describeExit, exitStatus } from "../run/exit.ts";
import type { Attempt, Result } from "./attempt.ts";
import type { HostEvent, HostJob, HostOrders } from "./host-protocol.ts";

const PING_EVERY_MS = 1_000;
/** A host that leaves this many unanswered is held up by one handler, and holds up the others. */
const PINGS_MISSED = 10;
/** Each costs a Node process. */
const MOST_ALONE = 32;

interface Call {
  job: HostJob;
  timeoutMs: number | undefined;
  output(bytes: Buffer): void;
  settle(result: Result): void;
  /** The host that it is in. */
  host?: Host;
  verdict?: Result;
  cancelTimer?: (() => void) | undefined;
}

class Host {
  readonly done: Promise<void>;
  readonly #config: Config<"queue">;
  readonly #child: Child;
  readonly #line = new ChildLine<HostEvent[], HostOrders>((events) => this.#hear(events));
  readonly #calls = new Map<number, Call>();
  readonly #files = new Map<string, string>();
  readonly #unsent: HostJob[] = [];
  #served = 0;
  #unanswered = 0;
  #retired = false;

  constructor(context: Context<"queue">, tag: string, runAlone: (call: Call) => void) {
    this.#config = context.config();
    const command = [process.execPath, bundled("handler-host")];
    this.#child = context.run({
      command,
      extraFds: this.#line.fds,
      timeoutMs: undefined,
      stopSignal: "SIGTERM",
      tag,
    });
    this.#line.handedOver();
    const pinger = setInterval(() => this.#ping(), PING_EVERY_MS);
    void this.#child.exited.then(() => (this.#retired = true));
    this.done = this.#child.done.then((exit) => {
      clearInterval(pinger);
      this.#line.close();
      for (const call of this.#calls.values()) {
        call.cancelTimer?.();
        const message = `the handler's process ${describeExit(exit)}`;
        if (call.verdict) call.settle(call.verdict);
        else if (context.halting.aborted) call.settle({ status: "stopped", exit: null });
        else if (this.#served > 1) runAlone(call);
        else call.settle({ status: "failed", message, exit: exitStatus(exit) || 1 });
      }
    });
  }

  /** False once it is ending, or the cfg or a file that it has loaded has changed. */
  isFit(config: Config<"queue">): boolean {
    // The jobs of one batch need only one look.
    const isStale = () =>
      config !== this.#config || this.#files.entries().some(([file, seen]) => fingerprint(file) !== seen);
    if (!this.#retired && this.#unsent.length === 0 && isStale()) this.retire();
    return !this.#retired;
  }

  take(call: Call): void {
    this.#served++;
    this.#calls.set(call.job.id, call);
    call.host = this;
    call.cancelTimer =
      call.timeoutMs === undefined ? undefined : after(call.timeoutMs, () => this.#timeOut(call));
    if (this.#unsent.push(call.job) === 1) queueMicrotask(() => this.#line.send(this.#unsent.splice(0)));
  }

  /** It takes no more jobs, and ends after those that it has. */
  retire(): void {
    this.#retired = true;
    if (this.#calls.size === 0) this.kill();
  }

  kill(): void {
    this.#retired = true;
    void this.#child.stop();
    this.#line.hangUp();
  }

  #timeOut(call: Call): void {
    // Among others, it may only have been held up by one of them.
    if (this.#calls.size === 1) call.verdict ??= { status: "failed", message: "timed out", exit: null };
    this.kill();
  }

  #ping(): void {
    if (this.#calls.size === 0) return;
    if (this.#unanswered++ === 0) this.#line.send([]);
    if (this.#unanswered <= PINGS_MISSED) return;
    if (this.#calls.size > 1) this.kill();
    else this.retire();
  }

  #hear(events: readonly HostEvent[]): void {
    this.#unanswered = 0;
    for (const event of events) {
      if (event[0] === "loaded") this.#files.set(event[1], event[2]);
      else if (event[0] === "spoilt") this.#retired = true;
      else if (event[0] === "output") this.#calls.get(event[1])?.output(Buffer.from(event[2], "base64"));
      else {
        const call = this.#calls.get(event[1]);
        this.#calls.delete(event[1]);
        call?.cancelTimer?.();
        call?.settle(
          event[0] === "done" ? { status: "completed" } : { status: "failed", message: event[2], exit: null },
        );
      }
    }
    if (this.#retired) this.retire();
  }
}

export class Hosts implements AsyncDisposable {
  readonly #context: Context<"queue">;
  readonly #nextTag: () => string;
  readonly #living = new Set<Host>();
  readonly #awaitingOwn = new Set<Call>();
  #shared: Host | undefined;

  constructor(context: Context<"queue">, nextTag: () => string) {
    this.#context = context;
    this.#nextTag = nextTag;
  }

  start(
    config: Config<"queue">,
    job: HostJob,
    timeoutMs: number | undefined,
    output: Call["output"],
  ): Attempt {
    const { promise: done, resolve: settle } = Promise.withResolvers<Result>();
    const call: Call = { job, timeoutMs, output, settle };
    if (!this.#shared?.isFit(config)) this.#shared = this.#launch();
    this.#shared.take(call);
    const stop = () => {
      call.verdict = { status: "stopped", exit: null };
      if (this.#awaitingOwn.delete(call)) settle(call.verdict);
      else call.host?.kill();
    };
    return { done, stop };
  }

  #launch(): Host {
    const host = new Host(this.#context, this.#nextTag(), (call) => this.#awaitingOwn.add(call));
    this.#living.add(host);
    void host.done.then(() => {
      this.#living.delete(host);
      for (const call of this.#awaitingOwn) {
        if (this.#living.size >= MOST_ALONE) break;
        this.#awaitingOwn.delete(call);
        const own = this.#launch();
        own.take(call);
        own.retire();
      }
    });
    return host;
  }

  retireShared(): void {
    this.#shared?.retire();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.retireShared();
    await Promise.all(Array.from(this.#living, ({ done }) => done));
  }
}
