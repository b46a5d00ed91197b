// A service's states, and the one pure function that moves them.
import type { Config } from "../config/config.ts";
import { retryDelay } from "../run/retry.ts";

const STABLE_RUN_MS = 60_000; // a run this long was no part of a crash loop
const CLEAN_RUN_MS = 1_000; // nor was one this long that exited 0

export interface Outcome {
  /** Why the run counts as failed, if it does. */
  failure: string | undefined;
  /** As a shell would give it. */
  status: number;
  ranMs: number;
}

/** `exits` counts the quick exits in a row, which is what the backoff grows with. */
export type State =
  | { name: "launching"; exits: number }
  | { name: "starting"; exits: number }
  | { name: "running"; exits: number }
  | { name: "stopping"; exits: number; unfit: string | undefined }
  | { name: "waiting"; since: number }
  | { name: "backoff"; exits: number; delayMs: number }
  | { name: "ended"; status: number };

export type Event =
  | { type: "due" | "spawned" | "settled" | "stop" }
  | { type: "unfit"; reason: string }
  | { type: "exited"; outcome: Outcome; now: number };

export type Policy = Pick<
  Config<"service">,
  "interval" | "cron" | "restart" | "restart_delay" | "restart_delay_max"
>;

export const isPeriodic = ({ interval, cron }: Policy) => Boolean(interval || cron);

export const endsStreak = ({ failure, ranMs }: Outcome) => ranMs >= (failure ? STABLE_RUN_MS : CLEAN_RUN_MS);

export const isLastRun = (policy: Policy, failure: Outcome["failure"]) =>
  !isPeriodic(policy) && (policy.restart === "never" || (policy.restart === "on-failure" && !failure));

function afterExit(earlierExits: number, outcome: Outcome, now: number, policy: Policy): State {
  if (isPeriodic(policy)) return { name: "waiting", since: now };
  if (isLastRun(policy, outcome.failure)) return { name: "ended", status: outcome.status };
  const exits = (endsStreak(outcome) ? 0 : earlierExits) + 1;
  if (exits === 1) return { name: "launching", exits };
  return {
    name: "backoff",
    exits,
    delayMs: retryDelay(exits - 1, policy.restart_delay, policy.restart_delay_max),
  };
}

export function step(state: State, event: Event, policy: Policy): State {
  const on = (row: Record<Event["type"], State>) => row[event.type]; // a missing event does not compile
  const exits = "exits" in state ? state.exits : 0;
  const stay = state;
  const ended: State = { name: "ended", status: 0 };
  const launch: State = { name: "launching", exits };
  const stopping: State = {
    name: "stopping",
    exits,
    unfit: event.type === "unfit" ? event.reason : undefined,
  };
  const next = event.type === "exited" ? afterExit(exits, event.outcome, event.now, policy) : stay;
  switch (state.name) {
    case "launching":
      return on({
        due: stay,
        spawned: { name: "starting", exits },
        settled: stay,
        unfit: stay,
        stop: ended,
        exited: next,
      });
    case "starting":
      return on({
        due: stay,
        spawned: stay,
        settled: { name: "running", exits },
        unfit: stopping,
        stop: stopping,
        exited: next,
      });
    case "running":
      return on({ due: stay, spawned: stay, settled: stay, unfit: stopping, stop: stopping, exited: next });
    case "stopping":
      return on({
        due: stay,
        spawned: stay,
        settled: stay,
        unfit: stay,
        stop: stay,
        exited: state.unfit ? next : ended,
      });
    case "waiting":
    case "backoff":
      return on({ due: launch, spawned: stay, settled: stay, unfit: stay, stop: ended, exited: stay });
    case "ended":
      return stay;
  }
}
