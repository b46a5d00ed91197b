// Between a worker and its handler host: lines of JSON, on the host's descriptors 3 (in) and 4 (out).
import type { JobInfo } from "./types.ts";

export interface HostJob extends JobInfo {
  path: string;
  /** JSON text. */
  payload: string;
}

/** A line to the host. It answers even an empty one, which shows that it is not stuck. */
export type HostOrders = HostJob[];

export type HostEvent =
  | [type: "done", id: number]
  | [type: "failed", id: number, message: string]
  /** Base64. */
  | [type: "output", id: number, bytes: string]
  | [type: "loaded", file: string, fingerprint: string]
  /** A module that failed to load would stay so in this host. */
  | [type: "spoilt"];
