import { elapsed } from "../os/wait.ts";

/** Half of the second that the API promises, which leaves the other half for the reading itself. */
const MAX_AGE_MS = 500;

/** Shares one reading between the requests that come close together. It sets no timer. */
export class Recent<T> {
  readonly #read: () => Promise<T>;
  #last: { value: Promise<T>; began: number; settled: boolean } | undefined;

  constructor(read: () => Promise<T>) {
    this.#read = read;
  }

  get(): Promise<T> {
    if (this.#last && (!this.#last.settled || elapsed() - this.#last.began < MAX_AGE_MS))
      return this.#last.value;
    const reading = { began: elapsed(), value: this.#read(), settled: false };
    const settle = () => (reading.settled = true);
    reading.value.then(settle, settle);
    this.#last = reading;
    return reading.value;
  }

  /** After a change, so that whoever made it sees it. */
  forget(): void {
    this.#last = undefined;
  }
}
