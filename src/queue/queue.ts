// `kind = queue`.
import { asProblem } from "../errors.ts";
import type { Kind } from "../loop/kind.ts";
import { sleep } from "../os/wait.ts";
import { openStore } from "./store/open.ts";
import { reconnectDelay, Worker, type WorkerOptions } from "./worker.ts";

export const queueWith =
  (options: WorkerOptions): Kind<"queue"> =>
  async (context) => {
    for (let failures = 0; !context.stopping.aborted;) {
      const { database } = context.config();
      try {
        await using store = await openStore(database);
        const worker = new Worker(context, store, database, options);
        await worker.run();
        if (!worker.hasMoved) break;
        failures = 0;
      } catch (error) {
        if (options.untilEmpty) throw error;
        // At boot, the database may come up after its workers.
        const { message } = asProblem(error, context.app.name);
        if (failures++ === 0) context.log.note(message);
        context.report({ state: "backoff", failing: message });
        context.started({ ok: false, message });
        await sleep(reconnectDelay(failures), context.stopping);
      }
    }
    return 0;
  };

export const queue = queueWith({});
