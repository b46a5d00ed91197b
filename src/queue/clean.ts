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
  const found = { log: [] as string[], env: [] as string[] };
  const sweep = async (extension: keyof typeof found) => {
    const names = found[extension].splice(0);
    const kept = await stillInUse(store, extension === "log" ? "id" : "environment", names);
    for (const path of names
      .filter((name) => !kept.has(name))
      .map((name) => join(store.folder, `${name}.${extension}`))) {
      const isFresh = extension === "env" && Date.now() - (statOf(path)?.mtimeMs ?? 0) < ENVIRONMENT_GRACE_MS;
      if (!isFresh) rmSync(path, { force: true });
    }
  };
  try {
    for await (const entry of await opendir(store.folder, { bufferSize: FILES_A_QUERY })) {
      const [, id, environment] = /^(\d+)\.log$|^(\w+)\.env$/.exec(entry.name) ?? [];
      if (id && found.log.push(id) === FILES_A_QUERY) await sweep("log");
      if (environment && found.env.push(environment) === FILES_A_QUERY) await sweep("env");
      if (signal?.aborted) return deleted;
    }
  } catch (error) {
    // Another user's files are left to that user's worker.
    if (errorCode(error) === "ENOENT" || errorCode(error) === "EACCES") return deleted;
    throw error;
  }
  await sweep("log");
  await sweep("env");
  return deleted;
}
