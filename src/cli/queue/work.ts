import { duration, integer } from "../../config/values.ts";
import { inForeground } from "../../loop/foreground.ts";
import { queueWith } from "../../queue/queue.ts";
import type { Verb } from "../command.ts";
import { parseOnlyOptions, readOption } from "../options.ts";
import { printError } from "../print.ts";

export const work: Verb<"queue"> = async (app, config, args) => {
  const where = `ctl ${app.name} work`;
  const text = { type: "string" } as const;
  const values = parseOnlyOptions(where, args, {
    daemon: { type: "boolean" },
    "max-jobs": text,
    sleep: text,
  });
  const counts = { completed: 0, failed: 0, returned: 0 };
  const worker = queueWith({
    untilEmpty: !values.daemon,
    maxJobs:
      readOption(where, "--max-jobs=", values["max-jobs"], integer(0, Number.MAX_SAFE_INTEGER)) || undefined,
    sleepMs: readOption(where, "--sleep=", values.sleep, duration),
    idleMs: Infinity,
    onEnd: (_, { status }) => counts[status]++,
  });
  const exit = await inForeground(app, config, worker, { graceMs: config.stop_timeout });
  printError(`${app.name}: ${counts.completed} completed, ${counts.failed} failed`);
  return exit;
};
