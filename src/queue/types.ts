// What the library's users see. This file imports nothing, so that its declarations need no other package.

export type JobStatus = "pending" | "processing" | "completed" | "failed";

export type Stats = Record<JobStatus, number>;

export interface PushOptions {
  /** Higher goes first. The default is 0. */
  priority?: number | undefined;
  /** The id of a job that must complete first. If that fails, so does this. */
  after?: number | undefined;
  /** Milliseconds, or a duration such as `"5m"`. */
  delay?: number | string | undefined;
  /** Bounds each attempt, in place of the worker's `timeout`. Milliseconds, or a duration. */
  timeout?: number | string | undefined;
  /** The default is `JOBS_MAX_ATTEMPTS`. */
  attempts?: number | undefined;
  /** While a job with this key is pending, another push adds nothing. */
  key?: string | undefined;
}

export interface TypedJob extends PushOptions {
  type: string;
  /** Anything that JSON can hold. The default is `{}`. */
  payload?: unknown;
}

/** A handler's second argument. */
export interface JobInfo {
  /** 0 under `JOBS_ENABLED=0`, where nothing is stored. */
  id: number;
  type: string;
  /** Counted from 1. */
  attempt: number;
}

/** The default export of `handlers/TYPE.ts`. To throw, or to reject, is to fail the attempt. */
export type Handler<Payload = unknown> = (payload: Payload, job: JobInfo) => unknown;
