// The one store that a job's workers share. Its file is a journal, so each change costs one small write.
import { closeSync, fdatasyncSync, openSync, readFileSync } from "node:fs";
import { reasonOf } from "../errors.ts";
import { replaceFile, writeFully } from "../os/files.ts";
import { Refusal } from "./refusal.ts";

const HEADER = '{"ctl context":1}';
const MAX_CHARACTERS = 128 * 1024 * 1024;
/** The journal is written anew when it holds this much more than twice the values. */
const SLACK = 4 * 1024 * 1024;

/** A value is `j` and JSON, or `p` and a pickle in base64. It is kept as text, so nothing in it is rounded. */
export type ContextCall =
  | [op: "get", key: string, mayAsk: boolean]
  | [op: "set", key: string, value: string]
  | [op: "delete", key: string]
  | [op: "keys"];

export type ContextReply = { value: string | string[] | null } | { error: string };

const lineOf = (entry: readonly string[]) => `${JSON.stringify(entry)}\n`;

export const plainValue = (value: unknown) => `j${JSON.stringify(value)}`;

export class SharedContext {
  /** For `-i`: asks the user for a key that is missing. */
  ask: ((key: string) => Promise<string | undefined>) | undefined;
  readonly #values = new Map<string, string>();
  #size = 0;
  #journal: { path: string; fd: number; size: number; synced: boolean } | undefined;
  #asking: Promise<unknown> = Promise.resolve();

  restore(path: string): void {
    // The last line is empty, or one that a crash cut short and that no worker was told had been stored.
    const [header, ...lines] = readFileSync(path, "utf8").split("\n").slice(0, -1);
    const refuse = (wrong: string) => new Refusal(path, wrong, "Run without -r to start afresh");
    if (header !== HEADER) throw refuse("this version of ctl did not write this context");
    for (const [index, line] of lines.entries()) {
      try {
        this.set(...(JSON.parse(line) as [string, string | undefined]));
      } catch {
        throw refuse(`line ${index + 2} is damaged`);
      }
    }
  }

  /** Writes all values to a file, and from then on each change. */
  keepIn(path: string): void {
    replaceFile(path, `${HEADER}\n${Array.from(this.#values, lineOf).join("")}`, { durable: true });
    this.close();
    this.#journal = { path, fd: openSync(path, "a"), size: this.#size, synced: true };
  }

  /** Undefined deletes. */
  set(key: string, value: string | undefined): void {
    const sizeOf = (text: string | undefined) => (text === undefined ? 0 : key.length + text.length);
    const size = this.#size - sizeOf(this.#values.get(key)) + sizeOf(value);
    if (size > MAX_CHARACTERS)
      throw new Error("the context would be over its limit of 128MB: keep the data in a file");
    const journal = this.#journal;
    if (journal) {
      if (journal.size > 2 * this.#size + SLACK) this.keepIn(journal.path);
      const line = lineOf(value === undefined ? [key] : [key, value]);
      // Should the write fail half way, the next change begins with a new journal.
      const before = this.#journal!.size;
      Object.assign(this.#journal!, { size: Infinity, synced: false });
      writeFully(this.#journal!.fd, line);
      this.#journal!.size = before + line.length;
    }
    this.#size = size;
    if (value === undefined) this.#values.delete(key);
    else this.#values.set(key, value);
  }

  /** Before a task counts as completed, so that a power cut cannot keep the one and lose the other. */
  sync(): void {
    if (!this.#journal || this.#journal.synced) return;
    fdatasyncSync(this.#journal.fd);
    this.#journal.synced = true;
  }

  async answer(call: ContextCall): Promise<ContextReply> {
    try {
      if (call[0] === "keys") return { value: [...this.#values.keys()] };
      const key = call[1];
      if (call[0] === "get" && call[2] && !this.#values.has(key)) await this.#askFor(key);
      const value = call[0] === "set" ? null : (this.#values.get(key) ?? null);
      if (call[0] !== "get") this.set(key, call[2]);
      return { value };
    } catch (error) {
      return { error: reasonOf(error) };
    }
  }

  #askFor(key: string): Promise<unknown> | undefined {
    const { ask } = this;
    if (!ask) return undefined;
    return (this.#asking = this.#asking.then(async () => {
      const typed = this.#values.has(key) ? undefined : await ask(key);
      if (typed !== undefined) this.set(key, plainValue(typed));
    }));
  }

  close(): void {
    if (this.#journal) closeSync(this.#journal.fd);
    this.#journal = undefined;
  }
}
