import { rmSync } from "node:fs";
import { opendir } from "node:fs/promises";
import { join } from "node:path";
import { MINUTE } from "../config/duration.ts";
import { errorCode } from "../errors.ts";
import { statOf } from "../os/files.ts";
import { deleteOldJobs, stillInUse } from "./store/cleanup.ts";
import type { Store } from "./store/database.ts";

const FILES_A_QUERY = 1000;
/** An environment is saved a moment before the job that names it. */
const ENVIRONMENT_GRACE_MS = 10 * MINUTE;

/** Deletes the jobs that finished more than `days` ago, and this machine's files of all that are gone. */
export async function cleanUp(store: Store, days: number, signal?: AbortSignal): Promise<number> {
  const deleted = await deleteOldJobs(store, days, signal);
  const found = { id: new Map<string, string>(), environment: new Map<string, string>() };
  const sweep = async (column: keyof typeof found) => {
    const kept = await stillInUse(store, column, [...found[column].values()]);
    for (const [file, value] of found[column]) {
      const path = join(store.folder, file);
      const isFresh = () => Date.now() - (statOf(path)?.mtimeMs ?? 0) < ENVIRONMENT_GRACE_MS;
      if (!kept.has(value) && (column === "id" || !isFresh())) rmSync(path, { force: true });
    }
    found[column].clear();
  };
  try {
    for await (const entry of await opendir(store.folder, { bufferSize: FILES_A_QUERY })) {
      const [, id, environment] = /^(\d+)\.log(?:\.\d+)?$|^(\w+)\.env$/.exec(entry.name) ?? [];
      if (id && found.id.set(entry.name, id).size === FILES_A_QUERY) await sweep("id");
      if (environment && found.environment.set(entry.name, environment).size === FILES_A_QUERY)
        await sweep("environment");
      if (signal?.aborted) return deleted;
    }
  } catch (error) {
    // Another user's files are left to that user's worker.
    if (errorCode(error) === "ENOENT" || errorCode(error) === "EACCES") return deleted;
    throw error;
  }
  await sweep("id");
  await sweep("environment");
  return deleted;
}
