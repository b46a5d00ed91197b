import type { App } from "../config/config.ts";
import type { Catalog } from "./catalog.ts";
import type { Queues } from "./queues.ts";

/** What each part of the API is handed. */
export interface Services {
  /** The dashboard itself. */
  app: App;
  catalog: Catalog;
  queues: Queues;
  /** The dashboard is being stopped or bounced. */
  stopping: AbortSignal;
  /** That, or its cfg has changed: a stream must end, so that its reader is admitted afresh. */
  closing: AbortSignal;
}
