// Which entries of a cfg are ctl's keys, and which are the app's variables.
import { UsageProblem } from "../errors.ts";
import { type KindName, schemas } from "./config.ts";
import { KEY_VARIABLES } from "./dialect.ts";
import { type Entry, isAllCapitals } from "./entry.ts";
import { commonKeys, type Keys } from "./keys.ts";
import { closest } from "./suggest.ts";

export const keysOf = (kind: KindName): Keys => ({ ...commonKeys, ...schemas[kind].keys });

export const placeOf = (file: string, entry: Entry | undefined) =>
  entry?.line ? `${file}:${entry.line}` : file;

export const namesKey = (entry: Entry, key: string) =>
  !entry.inEnv && !isAllCapitals(entry.name) && entry.name.toLowerCase() === key;

function unknownKey(where: string, name: string, kind: KindName): UsageProblem {
  const key = name.toLowerCase();
  const owners = Object.entries(schemas).flatMap(([other, { keys }]) =>
    Object.hasOwn(keys, key) ? [other] : [],
  );
  if (owners.length > 0) {
    return new UsageProblem(
      where,
      `\`${name}\` is not a key of \`kind = ${kind}\``,
      `Remove it, or set \`kind = ${owners.join("` or `")}\``,
    );
  }
  const guess = closest(key, Object.keys(keysOf(kind)));
  const fix = guess
    ? `Write \`${guess}\``
    : "Remove it, or move it under [env] if it is a variable for the app";
  return new UsageProblem(where, `\`${name}\` is not a key of ctl`, fix);
}

/** In a sourced cfg, a name that is no key is the script's own affair, and never an error. */
export function classify(file: string, entries: readonly Entry[], kind: KindName, sourced: boolean) {
  const known = keysOf(kind);
  const keys = new Map<string, Entry>();
  const variables = new Map<string, Entry>();
  const setKey = (key: string, entry: Entry) => {
    const earlier = keys.get(key);
    if (earlier && isAllCapitals(earlier.name) !== isAllCapitals(entry.name)) {
      throw new UsageProblem(
        placeOf(file, entry),
        `\`${entry.name}\` and \`${earlier.name}\` are the same setting`,
        "Remove one of the two",
      );
    }
    keys.set(key, entry);
  };

  for (const entry of entries) {
    const { name } = entry;
    const lower = name.toLowerCase();
    if (entry.inEnv) variables.set(name, entry);
    else if (isAllCapitals(name)) {
      const key = KEY_VARIABLES[name];
      if (key && Object.hasOwn(known, key)) setKey(key, entry);
      else if (!sourced && Object.hasOwn(known, lower)) {
        const fix = `Write \`${lower}\` for ctl's key, or move it under [env] for the app's variable`;
        throw new UsageProblem(placeOf(file, entry), `\`${name}\` is ambiguous`, fix);
      }
      variables.set(name, entry);
    } else if (Object.hasOwn(known, lower)) setKey(lower, entry);
    else if (sourced) variables.set(name, entry);
    else throw unknownKey(placeOf(file, entry), name, kind);
  }
  return { keys, variables };
}
