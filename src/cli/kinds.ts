import type { KindName } from "../config/config.ts";
import { withHooks } from "../loop/hooked.ts";
import type { Kind } from "../loop/kind.ts";

const KINDS: { [K in KindName]: () => Promise<Kind<K>> } = {
  service: async () => (await import("../service/service.ts")).service,
  jobs: async () => withHooks((await import("../jobs/jobs.ts")).jobs),
  queue: async () => withHooks((await import("../queue/queue.ts")).queue),
  batch: async () => (await import("../batch/batch.ts")).batch,
  dashboard: async () => withHooks((await import("../dashboard/dashboard.ts")).dashboard),
};

/** A loop only ever hands a kind a cfg of that kind. */
export const loadKind = (name: KindName) => KINDS[name]() as unknown as Promise<Kind>;
