import type { Ending } from "../os/reaper.ts";

/** How a child ended. `cause` is set when ctl ended it. */
export type Exit = (
  | Ending
  | { type: "unstartable"; reason: string; code: number }
  /** Only a parent learns a status, so a loop that took over from a killed one cannot. */
  | { type: "unknown" }
) & { cause?: "timeout" | "stopped" };

/** A child that ctl cut short did not succeed, even if it answered the signal with status 0. */
export const succeeded = (exit: Exit) => exit.type === "exited" && exit.code === 0 && !exit.cause;

const EXIT_TIMED_OUT = 124; // as timeout(1)

/** The status as a shell would give it. Never 0 for a failure. */
export function exitStatus(exit: Exit): number {
  if (exit.cause === "timeout") return EXIT_TIMED_OUT;
  if (exit.type === "signalled") return 128 + exit.number;
  if (exit.type === "unknown") return 1;
  return exit.code || (exit.cause ? 1 : 0);
}

/** A phrase that follows the name of what ran: `web exited with status 3`. */
export function describeExit(exit: Exit): string {
  if (exit.cause === "timeout") return "timed out";
  switch (exit.type) {
    case "exited":
      return `exited with status ${exit.code}`;
    case "signalled":
      return `was killed by ${exit.signal}`;
    case "unstartable":
      return `could not start: ${exit.reason}`;
    case "unknown":
      return "ended with an unknown status";
  }
}
