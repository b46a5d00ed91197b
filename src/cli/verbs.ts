import type { App, KindName } from "../config/config.ts";
import { loadConfig } from "../config/load.ts";
import { UsageProblem } from "../errors.ts";
import type { Verb, Verbs } from "./command.ts";
import { print } from "./print.ts";

const VERBS: { [K in KindName]: () => Promise<Verbs<K>> } = {
  service: async () => ({}),
  jobs: async () => (await import("./jobs/verbs.ts")).verbs,
  queue: async () => (await import("./queue/verbs.ts")).verbs,
  batch: async () => (await import("./batch/verbs.ts")).verbs,
  dashboard: async () => (await import("./dashboard/verbs.ts")).verbs,
};

export const verbsOf = (kind: KindName) => VERBS[kind]();

export const describeVerb = (app: string, { usage, summary }: { usage: string; summary: string }) =>
  `  ctl ${app} ${usage}\n      ${summary}`;

const FLAG_FOR: Record<string, string> = {
  start: "-s",
  restart: "-b",
  stop: "-k",
  logs: "-t",
  status: "--status",
};

export async function runVerb(app: App, [name, ...args]: string[]): Promise<number> {
  const config = loadConfig(app);
  const verbs = await verbsOf(config.kind);
  const verb = Object.hasOwn(verbs, name!) ? verbs[name!] : undefined;
  // `run` has a longer help of its own.
  if (verb && name !== "run" && ["-h", "--help"].includes(args[0]!)) {
    print(describeVerb(app.name, verb));
    return 0;
  }
  if (verb) return ((await verb.load()) as Verb<KindName>)(app, config, args);
  const known = Object.keys(verbs);
  const otherwise = known.length > 0 ? `Use one of ${known.join(", ")}` : "Use a flag: -s, -b, -k, -t or -f";
  const fix = Object.hasOwn(FLAG_FOR, name!) ? `Write \`ctl ${app.name} ${FLAG_FOR[name!]}\`` : otherwise;
  throw new UsageProblem(app.name, `\`${name}\` is not a verb of \`kind = ${config.kind}\``, fix);
}
