// Runs typed jobs with no store, for `JOBS_ENABLED=0`. See at-once-apart.ts.
import { readFileSync } from "node:fs";
import { asProblem, Problem } from "../errors.ts";
import { inForeground } from "../loop/foreground.ts";
import { writeRegardless } from "../os/files.ts";
import type { Order } from "./at-once-apart.ts";
import { Executor } from "./executor.ts";
import { findHandler } from "./handlers.ts";

async function runAtOnce({ app, config, jobs }: Order): Promise<void> {
  for (const { type } of jobs) findHandler(config.handlers, type);
  await inForeground(app, config, async (context) => {
    await using executor = new Executor(context, { tag: () => `once${process.pid}` });
    for (const { type, payload, timeoutMs = null } of jobs) {
      const work = {
        id: 0,
        type,
        payload,
        command: null,
        environment: null,
        attempts: 1,
        timeout_ms: timeoutMs,
      };
      const result = await executor.forBatch()(work).done;
      if (result.status === "completed") continue;
      const wrong =
        result.status === "failed" ? `failed: ${result.message.replace(/\.$/, "")}` : "was interrupted";
      throw new Problem(type, `the job ${wrong}`, "Nothing is stored under JOBS_ENABLED=0, so push it again");
    }
    return 0;
  });
}

void runAtOnce(JSON.parse(readFileSync(0, "utf8")) as Order)
  .then(
    () => ({}),
    (error) => ({ message: asProblem(error).message, exitCode: asProblem(error).exitCode }),
  )
  .then((answer) => {
    writeRegardless(0, JSON.stringify(answer));
    process.exit();
  });
