import type { App, Config, KindName } from "../config/config.ts";
import type { Call } from "./arguments.ts";

// Each gives its exit status, or throws a `Problem`. The process exits as soon as it has returned.

export type Command = (call: Call) => number | Promise<number>;

export type AppCommand = (app: App, call: Call) => number | Promise<number>;

/** `evry`, `qme` and the like. */
export type LinkedCommand = (args: string[]) => number | Promise<number>;

export type Verb<K extends KindName> = (
  app: App,
  config: Config<K>,
  args: string[],
) => number | Promise<number>;

/** A kind's verbs. Keep the table light, and load each verb's code on demand. */
export type Verbs<K extends KindName> = Record<
  string,
  { usage: string; summary: string; load(): Promise<Verb<K>> }
>;
