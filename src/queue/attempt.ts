// What running a job comes to, whichever way it is run.
import { describeExit, type Exit, exitStatus, succeeded } from "../run/exit.ts";

export type Result =
  | { status: "completed" }
  /** `final` is for what no retry could mend. */
  | { status: "failed"; message: string; exit: number | null; final?: boolean }
  /** ctl cut it short. */
  | { status: "stopped"; exit: number | null };

export interface Attempt {
  pid?: number | undefined;
  done: Promise<Result>;
  stop(): void;
}

export function resultOf(exit: Exit, detail = ""): Result {
  if (succeeded(exit)) return { status: "completed" };
  if (exit.cause === "stopped") return { status: "stopped", exit: exitStatus(exit) };
  return {
    status: "failed",
    message: describeExit(exit) + (detail && `: ${detail}`),
    exit: exitStatus(exit),
  };
}
