// From a log's bytes to the lines that are worth sending, in bounded memory however fast the log grows.
import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import type { Censor } from "./censor.ts";

export interface LogUpdate {
  /** How many lines before these were passed over. */
  skipped: number;
  lines: string[];
  /** The line that is still being written. Each update replaces the last one's. */
  partial: string;
}

export interface LineOptions {
  /** Keeps only the lines that hold this text, in any letter case. */
  filter: string;
  maxLines: number;
  maxLength: number;
}

const SHOWN_LINE_LENGTH = 4_000;
/** Longer, so that a secret which straddles the cut is still recognised. */
const KEPT_LINE_LENGTH = 2 * SHOWN_LINE_LENGTH;

function countLines(text: string): number {
  let count = 0;
  for (let index = -1; (index = text.indexOf("\n", index + 1)) >= 0;) count++;
  return count;
}

/** As a terminal would leave them: no colour codes, and only the last state of a progress bar. */
function tidy(lines: string[], censor: Censor): string[] {
  const plain = lines.map((line) => stripVTControlCharacters(line.slice(0, KEPT_LINE_LENGTH)));
  return censor(plain.join("\n"))
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .map((line) => (line.length > SHOWN_LINE_LENGTH ? `${line.slice(0, SHOWN_LINE_LENGTH)}…` : line));
}

export class LineBuffer {
  readonly #options: LineOptions;
  readonly #pattern: RegExp | undefined;
  readonly #decoder = new StringDecoder();
  /** Runs of whole lines, oldest first. They are split only if they come to be sent. */
  #runs: string[] = [];
  #length = 0;
  #skipped = 0;
  #partial = "";

  constructor(options: LineOptions) {
    this.#options = options;
    this.#pattern = options.filter ? new RegExp(RegExp.escape(options.filter), "i") : undefined;
  }

  push(chunk: Buffer): void {
    const text = this.#partial + this.#decoder.write(chunk);
    const end = text.lastIndexOf("\n") + 1;
    this.#partial = text.slice(end, end + KEPT_LINE_LENGTH);
    const run = this.#matching(text.slice(0, end));
    if (!run) return;
    this.#runs.push(run);
    this.#length += run.length;
    while (this.#length - this.#runs[0]!.length >= this.#options.maxLength) {
      const dropped = this.#runs.shift()!;
      this.#length -= dropped.length;
      this.#skipped += countLines(dropped);
    }
  }

  /** What has come since the last call. */
  take(censor: Censor): LogUpdate {
    const all = this.#runs.join("").split("\n").slice(0, -1);
    const kept = all.slice(Math.max(0, all.length - this.#options.maxLines));
    const skipped = this.#skipped + all.length - kept.length;
    [this.#runs, this.#length, this.#skipped] = [[], 0, 0];
    // The filter is applied again, or it could be used to spell out a hidden secret.
    const matches = (line: string) => this.#pattern?.test(line) ?? true;
    const shown = tidy([...kept, this.#partial], censor);
    const partial = shown.pop()!;
    return { skipped, lines: shown.filter(matches), partial: matches(partial) ? partial : "" };
  }

  #matching(run: string): string {
    const pattern = this.#pattern;
    if (!pattern) return run;
    if (!pattern.test(run)) return "";
    return run
      .split("\n")
      .flatMap((line) => (pattern.test(line) ? `${line}\n` : []))
      .join("");
  }
}
