import { closeSync } from "node:fs";
import { Socket } from "node:net";
import { text } from "node:stream/consumers";
import type { App, Config } from "../config/config.ts";
import { Problem } from "../errors.ts";
import { bundled } from "../install.ts";
import { PLAIN_NODE } from "../loop/guardian.ts";
import { socketPair } from "../os/pipes.ts";
import { spawn } from "../os/spawn.ts";
import type { NewTypedJob } from "./job.ts";

export interface Order {
  app: App;
  config: Config<"queue">;
  jobs: readonly NewTypedJob[];
}

/** `runAtOnce` in a process of its own: one that runs handlers reaps all children, which no host program expects. */
export async function runAtOnceApart(app: App, config: Config<"queue">, jobs: readonly NewTypedJob[]) {
  const [ours, theirs] = socketPair();
  const socket = new Socket({ fd: ours, allowHalfOpen: true });
  const argv = [process.execPath, bundled("queue-at-once")];
  try {
    spawn({ argv, cwd: "/", env: process.env, vars: PLAIN_NODE, fds: [theirs, 1, 2] });
  } finally {
    closeSync(theirs);
  }
  socket.end(JSON.stringify({ app, config, jobs } satisfies Order));
  const answer = await text(socket).catch(() => "");
  if (!answer)
    throw new Problem(app.name, "the process that ran the job ended without a result", "Push it again");
  const { message, exitCode } = JSON.parse(answer) as Partial<Problem>;
  if (message) throw Problem.relayed(message, exitCode!);
}
