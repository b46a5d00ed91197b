import { UsageProblem } from "../errors.ts";

/** The exit statuses that `pyrunner` gives to what stops a run from starting. */
export const PYRUNNER_STATUS = { option: 1, value: 2, lookup: 3, structure: 5, system: 6, other: 99 };

/** A wrong call or file. `cause` matters only to `pyrunner`, which has an exit status for each. */
export class Refusal extends UsageProblem {
  override readonly cause: keyof typeof PYRUNNER_STATUS;

  constructor(where: string, wrong: string, fix: string, cause: Refusal["cause"] = "value") {
    super(where, wrong, fix);
    this.cause = cause;
  }
}
