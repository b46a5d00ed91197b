import type { Verdict } from "./kind.ts";

type Tell = (verdict: Verdict | undefined) => void;

/** The callers of `-s` and `-b` that are waiting to hear how a start went. Undefined means "ask the next loop". */
export class Callers {
  readonly #ofThisShift: Tell[] = [];
  readonly #ofNextShift: Tell[] = [];

  awaitThisShift(): Promise<Verdict | undefined> {
    return new Promise((resolve) => this.#ofThisShift.push(resolve));
  }

  awaitNextShift(): Promise<Verdict | undefined> {
    return new Promise((resolve) => this.#ofNextShift.push(resolve));
  }

  changeShift(): void {
    this.#ofThisShift.push(...this.#ofNextShift.splice(0));
  }

  tell(verdict: Verdict | undefined): void {
    for (const tell of this.#ofThisShift.splice(0)) tell(verdict);
  }
}
