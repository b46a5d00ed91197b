import { basename, dirname } from "node:path";
import type { App } from "../config/config.ts";
import { FOREGROUND_TITLE, LOOP_TITLE } from "../os/tree.ts";
import { ownerOf, readStatus, type Status } from "../loop/status.ts";
import { makePrivateFolder } from "../os/files.ts";
import { type Lock, lock, tryLock } from "../os/lock.ts";
import { processTable } from "../os/processes.ts";
import { endStrays, findMarked, isOwnedBy } from "../run/strays.ts";
import { appAt } from "./find.ts";

export const STRAY_GRACE_MS = 10_000;

/** With no status on record, the state folder may have been removed from under a running app. */
async function clearUnrecorded(stateDir: string): Promise<"clear" | "loop lives"> {
  const table = await processTable();
  const owner = ownerOf(stateDir);
  const marked = findMarked(table, isOwnedBy(owner));
  if (marked.length === 0) return "clear";
  const parents = marked.map((pid) => table.get(table.get(pid)?.parent ?? 0)?.name ?? "");
  const name = basename(dirname(stateDir));
  const titles = [LOOP_TITLE, FOREGROUND_TITLE].map((title) => title + name);
  // The kernel keeps only the start of a title.
  if (
    parents.some(
      (parent) => parent.length > LOOP_TITLE.length && titles.some((title) => title.startsWith(parent)),
    )
  )
    return "loop lives";
  await endStrays({ owner }, STRAY_GRACE_MS);
  return "clear";
}

/**
 * Takes the kernel lock that only an app's one loop may hold, and passes it to `use`.
 * Gives undefined if a loop has it, or is about to: ask that loop, or try again.
 */
export async function claim<T>(
  app: App,
  use: (lock: Lock, previous: Status | undefined) => T,
): Promise<{ value: T } | undefined> {
  makePrivateFolder(app.stateDir);
  const held = tryLock(app.stateDir);
  if (!held) return undefined;
  let claimed: { value: T } | undefined;
  try {
    const previous = readStatus(app.stateDir);
    if (!previous && (await clearUnrecorded(app.stateDir)) === "loop lives") return undefined;
    // Two paths to one cfg have two state folders, until the first to start has written down where it leads.
    using _ = lock(dirname(app.stateDir));
    if (appAt(app.cfg).stateDir === app.stateDir) claimed = { value: use(held, previous) };
    return claimed;
  } finally {
    if (!claimed) held.release();
  }
}
