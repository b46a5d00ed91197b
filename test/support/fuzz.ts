import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Problem } from "../../src/errors.ts";

/** Quick and seeded, unless FUZZ_RUNS and FUZZ_SEED say otherwise. `cost` is how much slower than usual a case is. */
export const fuzz = (property, cost = 1) =>
  fc.assert(property, {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: Math.ceil(Number(process.env.FUZZ_RUNS ?? 1500) / cost),
  });

/** Texts made mostly of the pieces that mean something to a parser. */
export const soupOf = (pieces, maxLength = 24) =>
  fc
    .array(
      fc.oneof(
        { weight: 12, arbitrary: fc.constantFrom(...pieces) },
        fc.string({ unit: "binary", maxLength: 2 }),
      ),
      { maxLength, size: "max" },
    )
    .map((parts) => parts.join(""));

/** Gives the result, or undefined if it was refused with a message that begins with `where`. Anything else fails. */
export function answerOrRefusal(where, read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    assert.ok(error.message.startsWith(where) && error.exitCode === 2, error.message);
    return undefined;
  }
}
