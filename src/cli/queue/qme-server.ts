// The first `qme` is the queue's loop, in the foreground. The app's lock is what makes it the only one.
import { SECOND } from "../../config/duration.ts";
import { claim } from "../../control/claim.ts";
import { startNeeds } from "../../control/start.ts";
import { withHooks } from "../../loop/hooked.ts";
import type { Kind } from "../../loop/kind.ts";
import { Loop } from "../../loop/loop.ts";
import { writeRegardless } from "../../os/files.ts";
import type { Client } from "../../queue/client.ts";
import type { Command } from "../../queue/job.ts";
import { queueWith } from "../../queue/queue.ts";
import type { Claimed, Outcome } from "../../queue/store/exchange.ts";
import { getJob } from "../../queue/store/read.ts";
import { INTERRUPTED } from "../../queue/store/upkeep.ts";
import { say } from "./qme-log.ts";

const DEFAULT_IDLE_MS = 20 * SECOND;
const SIGNALS = {
  SIGHUP: ["hangup", 129],
  SIGINT: ["interrupt", 130],
  SIGTERM: ["terminated", 143],
} as const;

function nameOf({ type, command }: Claimed): string {
  const { run } = JSON.parse(command ?? "{}") as Partial<Command>;
  return type ?? (typeof run === "string" ? run.split(" ")[0]! : run![0]!);
}

function describe(job: Claimed, outcome: Outcome): string {
  if (outcome.status !== "failed")
    return outcome.status === "completed" ? "finished: exit status 0" : "put back";
  const [, how, detail] =
    /^(exited with status|was killed by|could not start:) (.*)/.exec(outcome.message) ?? [];
  if (how === "could not start:") return `failed to execute command ${nameOf(job)}: ${detail}`;
  return `execution failed. ${how ? `${how === "was killed by" ? "signal:" : "exit status"} ${detail}` : outcome.message}`;
}

/** Undefined if another loop has the queue. */
export async function tryServing({ app, config, store }: Client, idleMs: number | undefined) {
  await startNeeds(app, config);
  const running = new Set<Claimed>();
  const kind = queueWith({
    idleMs: idleMs ?? config.idle_exit ?? DEFAULT_IDLE_MS,
    show: writeRegardless,
    onStart(job, pid) {
      running.add(job);
      if (pid) say(`started executing '${nameOf(job)}' with pid ${pid}`);
    },
    onEnd(job, outcome) {
      running.delete(job);
      say(describe(job, outcome));
      say("idling...");
    },
  });
  const loadKind = async () => withHooks(kind) as unknown as Kind;
  const caller = { ...process.env };
  const loop = (
    await claim(
      app,
      (lock, previous) => new Loop({ app, config, caller, lock, previous, loadKind, echo() {} }),
    )
  )?.value;
  if (!loop) return undefined;

  /** Gives the status of the caller's own command. */
  async function serve(id: number): Promise<number> {
    let cutShort = 1;
    const ended = loop!.run();
    for (const [signal, [name, status]] of Object.entries(SIGNALS)) {
      process.on(signal, () => {
        cutShort = status;
        say(`${name} signal received`);
        for (const job of running) say(`killing '${nameOf(job)}'`);
        loop!.stop({ now: true });
      });
    }
    await ended;
    say("shutting down");
    if (loop!.status.failing) say(loop!.status.failing);
    const { status, exit_code: exit, error_message: message } = await getJob(store, id);
    if (status === "pending") say(`job ${id} is kept, and runs with the next qme`);
    return status === "completed" ? 0 : status === "failed" && message !== INTERRUPTED ? exit || 1 : cutShort;
  }
  return { serve };
}
