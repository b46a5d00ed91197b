import { setTimeout as pause } from "node:timers/promises";
import { inspect } from "node:util";

/** Polls until `accept` likes what `probe` gives. At its deadline it fails with the label and the last value. */
export async function until(label, probe, accept = Boolean, timeoutMs = 30_000) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (accept(value)) return value;
    if (performance.now() > deadline) throw new Error(`never saw that ${label}; last: ${inspect(value)}`);
    await pause(10);
  }
}
