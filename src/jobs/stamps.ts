// evry's stamps: one file for each tag, which holds the time at which its gate last opened.
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ifExists } from "../errors.ts";
import { realPath, replaceFile } from "../os/files.ts";
import { homeFolder } from "../os/folders.ts";
import { lock } from "../os/lock.ts";
import type { Env } from "../os/spawn.ts";

/** One `evry DURATION -TAG`. */
export interface Gate {
  tag: string;
  ms: number;
  /** The stamp's path. */
  stamp: string;
}

/** A stamp that has been written, with what it takes to put it back. */
export interface Claim {
  stamp: string;
  before: number | undefined;
  written: number;
}

export type Stamp = number | "missing" | "damaged";

export function stampFolder(env: Env, cwd: string): string {
  if (env.EVRY_DIR) return resolve(cwd, env.EVRY_DIR, "data");
  const home = env.HOME || homeFolder();
  if (process.platform === "darwin") return join(home, "Library/Application Support/evry/data");
  return join(env.XDG_DATA_HOME?.startsWith("/") ? env.XDG_DATA_HOME : `${home}/.local/share`, "evry/data");
}

/** False for a tag that would lead out of the stamps' folder, or that a stray control character has spoilt. */
export const isTag = (tag: string) => !/(^|\/)\.{0,2}(\/|$)|\p{Cc}/u.test(tag);

function readStamp(path: string): Stamp {
  const text = ifExists(() => readFileSync(path, "utf8"))?.trim();
  if (text === undefined) return "missing";
  return /^\d+$/.test(text) ? Number(text) : "damaged";
}

/** How long a gate stays shut, or undefined if it is due. A stamp in the future means that the clock was set back. */
function timeLeft(stamp: Stamp, ms: number, now = Date.now()): number | undefined {
  return typeof stamp === "number" && stamp <= now && now - stamp <= ms ? stamp + ms - now : undefined;
}

/** When a gate opens. Undefined if it has no good stamp to count from, and so is due whenever it is asked. */
export function opensAt({ stamp, ms }: Gate): number | undefined {
  try {
    const last = readStamp(stamp);
    return typeof last === "number" && last <= Date.now() ? last + ms + 1 : undefined;
  } catch {
    return undefined; // The gate itself says why, when the job reaches it.
  }
}

export interface Passage {
  found: Stamp;
  /** Undefined if the gate opened. */
  leftMs: number | undefined;
}

/** Of all the processes that try a due gate at once, one gets through. `announce` is called before the write. */
export function tryGate(
  { stamp, ms }: Gate,
  { force = false, announce }: { force?: boolean; announce?: (claim: Claim) => void } = {},
): Passage {
  const look = (): Passage => {
    const found = readStamp(stamp);
    return { found, leftMs: force ? undefined : timeLeft(found, ms) };
  };
  const glance = look();
  if (glance.leftMs !== undefined) return glance;
  mkdirSync(dirname(stamp), { recursive: true });
  using _alone = lock(dirname(stamp));
  const passage = look();
  if (passage.leftMs !== undefined) return passage;
  const written = Date.now();
  announce?.({ stamp, before: typeof passage.found === "number" ? passage.found : undefined, written });
  replaceFile(realPath(stamp), `${written}`);
  return passage;
}

/** Makes a gate due again, unless someone has passed it since. */
export function undoClaim({ stamp, before, written }: Claim): void {
  using alone = ifExists(() => lock(dirname(stamp)));
  if (!alone || readStamp(stamp) !== written) return;
  if (before === undefined) rmSync(stamp);
  else replaceFile(realPath(stamp), `${before}`);
}
