// From a cfg's entries to its values. Each is worked out when first asked for, so their order is free.
import { join } from "node:path";
import { UsageProblem } from "../errors.ts";
import { statOf } from "../os/files.ts";
import type { Env } from "../os/spawn.ts";
import { classify, keysOf, namesKey, placeOf } from "./classify.ts";
import { type App, type Config, schemas } from "./config.ts";
import { type Entry, isAllCapitals, unquote } from "./entry.ts";
import { readEnvFile } from "./env-file.ts";
import { expand } from "./expand.ts";
import { commonKeys, type Source } from "./keys.ts";
import { hideUrlPasswords } from "./secrets.ts";
import { BadValue, readValue } from "./values.ts";

const MAX_CHAIN = 100;

export interface Parsed {
  app: App;
  file: string;
  folder: string;
  entries: readonly Entry[];
  sourced: boolean;
  /** The caller's environment, with `APPNAME`. */
  base: Env;
}

export function resolveConfig({ app, file, folder, entries, sourced, base }: Parsed): Config {
  const kindEntry = entries.findLast((entry) => namesKey(entry, "kind"));
  const kind = readValue(placeOf(app.cfg, kindEntry), `kind = ${kindEntry?.raw}`, () =>
    commonKeys.kind.read(unquote(kindEntry?.raw ?? "", "#;").text || commonKeys.kind.fallback),
  );
  const known = keysOf(kind);
  const { keys, variables } = classify(app.cfg, entries, kind, sourced);
  const defaults: Record<string, string> = {
    logfile: join(app.stateDir, `${app.name}.log`),
    lockfile: join(app.stateDir, `${app.name}.lock`),
  };
  let fromFile: Record<string, string> = {};
  const resolving: Entry[] = [];
  const texts = new Map<Entry, string>();

  function lookup(name: string): string | undefined {
    if (name === "LOGFILE" || name === "LOCKFILE") return setting(name.toLowerCase()) as string;
    const entry = variables.get(name);
    // In `PATH = bin:$PATH`, the second is the caller's.
    if (entry && entry !== resolving.at(-1)) return textOf(entry);
    return [fromFile, base].find((env) => Object.hasOwn(env, name))?.[name];
  }

  function textOf(entry: Entry): string {
    if (sourced) return entry.raw;
    if (resolving.includes(entry))
      throw new BadValue(`depends on itself, through \`${entry.name}\``, "Break the circle");
    if (resolving.length > MAX_CHAIN)
      throw new BadValue(`depends on over ${MAX_CHAIN} variables in a row`, "Write it more simply");
    return texts.getOrInsertComputed(entry, () =>
      readValue(placeOf(app.cfg, entry), entry.name, () => {
        if (entry.name === "COMMAND" && !entry.inEnv)
          return /^(["'])((?:(?!\1).)*)\1$/.exec(entry.raw)?.[2] ?? entry.raw;
        const { text, quote } = unquote(entry.raw, "#;");
        if (quote === "'") return text;
        if (/^["'][^"']*$/.test(entry.raw))
          throw new BadValue("opens a quote that it never closes", "Close it on the same line");
        resolving.push(entry);
        const expanded = expand(text, lookup);
        resolving.pop();
        return expanded;
      }),
    );
  }

  function setting(name: string): unknown {
    const key = known[name]!;
    const entry = keys.get(name);
    const verbatim = entry && !isAllCapitals(entry.name) && key.verbatim?.(entry.raw);
    const text = (verbatim ? entry.raw : entry && textOf(entry)) || (defaults[name] ?? key.fallback);
    if (text === undefined) return undefined;
    const shown = key.secret ? name : `${entry?.name ?? name} = ${hideUrlPasswords(entry?.raw ?? text)}`;
    return readValue(placeOf(app.cfg, entry), shown, () => key.read(text, folder));
  }

  const problem = (key: string, wrong: string, fix: string) =>
    new UsageProblem(placeOf(app.cfg, keys.get(key) ?? variables.get(key)), wrong, fix);

  const watched = [file];
  const envFile = setting("env_file") as string | undefined;
  if (envFile) {
    if (!statOf(envFile))
      throw problem("env_file", `the env_file ${envFile} does not exist`, "Create it, or remove this line");
    fromFile = readEnvFile(envFile);
    watched.push(envFile);
  }

  const settings = Object.fromEntries(Object.keys(known).map((name) => [name, setting(name)]));
  const fromCfg = Object.fromEntries(Array.from(variables, ([name, entry]) => [name, textOf(entry)]));
  const own = {
    APPNAME: app.name,
    LOGFILE: settings.logfile as string,
    LOCKFILE: settings.lockfile as string,
  };
  const env = { ...base, ...fromFile, ...fromCfg, ...own, PWD: settings.cwd as string };
  const source: Source = {
    app: app.name,
    folder,
    stateDir: app.stateDir,
    variables: { ...fromFile, ...fromCfg },
    env,
    problem,
    watch: (path) => watched.push(path),
  };
  if (own.LOGFILE === own.LOCKFILE)
    throw problem("lockfile", "the lockfile is the logfile, and a stop would delete it", "Name two files");
  if (own.LOCKFILE === file)
    throw problem("lockfile", "the lockfile is the cfg, and a stop would delete it", "Name another file");
  for (const key of ["logfile", "lockfile"]) {
    if (keys.has(key) && statOf(settings[key] as string)?.isDirectory())
      throw problem(key, `the ${key} ${settings[key]} is a folder`, "Name a file");
  }
  // The tables are checked against each other where each kind declares them.
  const derived = (schemas[kind].complete as (settings: object, source: Source) => object)(settings, source);
  const declared = { cfg: Object.keys(fromCfg), envFile: Object.keys(fromFile) };
  const asWritten = { cwd: env.PWD, lockfile: own.LOCKFILE };
  const resolved = { file, folder, env, declared, watched, sourced, asWritten, selfLocking: false };
  return { ...settings, ...resolved, ...derived } as unknown as Config;
}
