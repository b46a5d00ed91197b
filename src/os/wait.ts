export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Milliseconds on a clock that is never set. `performance.now()` would load a module for it. */
export const elapsed = () => process.uptime() * 1000;

/** A timer that does not overflow past 24.8 days. Returns the way to cancel it. */
export function after(ms: number, action: () => void): () => void {
  let timer: NodeJS.Timeout;
  const arm = (left: number) => {
    timer = setTimeout(
      left > LONGEST_TIMER_MS ? () => arm(left - LONGEST_TIMER_MS) : action,
      Math.min(Math.max(left, 0), LONGEST_TIMER_MS),
    );
  };
  arm(ms);
  return () => clearTimeout(timer);
}

/** Calls `action` when the signal aborts, or now if it has. Returns the way to stop listening. */
export function onAbort(signal: AbortSignal | undefined, action: () => void): () => void {
  if (signal?.aborted) action();
  else signal?.addEventListener("abort", action, { once: true });
  return () => signal?.removeEventListener("abort", action);
}

/** Resolves after `ms`, or as soon as the signal aborts. */
export const sleep = (ms: number, signal?: AbortSignal) => new Alarm().wait(ms, signal);

/**
 * Asks until `probe` gives something truthy, quickly at first and then every `everyMs`.
 * Gives undefined if `timeoutMs` passes, or the signal aborts, first.
 */
export async function pollUntil<T>(
  probe: () => T | Promise<T>,
  {
    timeoutMs = Infinity,
    everyMs = 20,
    signal,
  }: { timeoutMs?: number; everyMs?: number; signal?: AbortSignal } = {},
): Promise<Exclude<T, false | null | undefined> | undefined> {
  const deadline = elapsed() + timeoutMs;
  for (let pause = 1; !signal?.aborted; pause = Math.min(pause * 1.3, everyMs)) {
    const result = await probe();
    if (result) return result as Exclude<T, false | null | undefined>;
    if (elapsed() >= deadline) break;
    await sleep(pause, signal);
  }
  return undefined;
}

/** Lets a waiting loop be woken early. A wake-up that comes while nobody waits is kept for the next wait. */
export class Alarm {
  #rung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#rung = true;
    this.#wake?.();
  };

  /** Resolves at the next ring, after `ms`, or when the signal aborts. One waiter at a time. */
  async wait(ms = Infinity, signal?: AbortSignal): Promise<void> {
    if (!this.#rung) {
      const { promise, resolve } = Promise.withResolvers<void>();
      this.#wake = resolve;
      const cancels = [after(ms, resolve), onAbort(signal, resolve)];
      await promise;
      for (const cancel of cancels) cancel();
    }
    this.#rung = false;
  }
}
