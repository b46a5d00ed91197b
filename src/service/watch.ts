// Watching one run: until it has started, and then for as long as it is fit.
import { showCheck } from "../config/check.ts";
import type { Config } from "../config/config.ts";
import { formatDuration } from "../config/duration.ts";
import { hideSecrets } from "../config/secrets.ts";
import { formatSize } from "../config/values.ts";
import type { Context } from "../loop/kind.ts";
import { usageOf } from "../os/tree.ts";
import { after, pollUntil, sleep } from "../os/wait.ts";
import type { Child } from "../run/child.ts";
import { probeFor } from "./probe.ts";

const PROBE_TIMEOUT_MS = 10_000;
const EARLY_PROBE_TIMEOUT_MS = 1_000;
const HEALTH_FAILURES = 3;
const MEMORY_CHECK_MS = 1_000;

export interface Readiness extends Disposable {
  /** Resolves when the check passes or the signal aborts. `late` is told if `ready_timeout` passes first. */
  wait(signal: AbortSignal, late: (reason: string) => void): Promise<void>;
}

/** Call this before the spawn, so that nothing that was there already can pass for the app. */
export async function prepareReadiness(
  context: Context<"service">,
  config: Config<"service">,
  adopted: boolean,
): Promise<Readiness> {
  const check = config.ready!;
  const probe = probeFor(check, context);
  const isAddress = check.type === "port" || check.type === "url";
  let taken = isAddress && !adopted && (await probe.passes(EARLY_PROBE_TIMEOUT_MS, context.stopping));
  return {
    async wait(signal, late) {
      const cancel = after(config.ready_timeout, () => {
        const why = taken ? "was open before the start, so it is another program's" : "has not passed";
        late(
          `is not ready after ${formatDuration(config.ready_timeout)}: \`${hideSecrets(showCheck(check), config)}\` ${why}`,
        );
      });
      const isReady = async () => {
        const passes = await probe.passes(PROBE_TIMEOUT_MS, signal);
        taken &&= passes;
        return passes && !taken;
      };
      await pollUntil(isReady, { everyMs: probe.everyMs, signal });
      cancel();
    },
    [Symbol.dispose]: () => probe[Symbol.dispose](),
  };
}

/** Resolves with the reason if the health check keeps failing. */
export async function untilUnhealthy(
  context: Context<"service">,
  config: Config<"service">,
  signal: AbortSignal,
) {
  const check = config.health!;
  using probe = probeFor(check, context);
  const timeoutMs = Math.min(Math.max(config.health_interval, EARLY_PROBE_TIMEOUT_MS), PROBE_TIMEOUT_MS);
  for (let failures = 0; failures < HEALTH_FAILURES;) {
    await sleep(config.health_interval, signal);
    if (signal.aborted) return undefined;
    failures = (await probe.passes(timeoutMs, signal)) ? 0 : failures + 1;
  }
  return `failed its health check \`${hideSecrets(showCheck(check), config)}\` ${HEALTH_FAILURES} times in a row`;
}

/** Resolves with the reason if the run's tree outgrows `max_memory`. */
export async function untilTooLarge(
  child: Child,
  { max_memory: limit = Infinity, health_interval }: Config<"service">,
  signal: AbortSignal,
) {
  while (!signal.aborted) {
    await sleep(Math.min(MEMORY_CHECK_MS, health_interval), signal);
    const { memory } = usageOf(await child.members());
    if (memory > limit) return `used ${formatSize(memory)}, past its max_memory of ${formatSize(limit)}`;
  }
  return undefined;
}
