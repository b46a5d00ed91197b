// What a queue keeps outside its database: each job's log, and the environments of commands.
// Those hold secrets, and a database may be one that an application shares.
import { closeSync, fsyncSync, openSync, readFileSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { makePrivateFolder, replaceFile, statOf } from "../os/files.ts";
import { shortHash } from "../os/hash.ts";
import type { Env } from "../os/spawn.ts";
import type { Store } from "./store/database.ts";

export const logPath = ({ folder }: Pick<Store, "folder">, id: number) => `${folder}/${id}.log`;

function syncFolder(path: string): void {
  const fd = openSync(path, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Stores an environment durably, once for all the commands that share it, and gives its name. */
export function saveEnvironment({ folder }: Store, env: Env): string {
  const content = JSON.stringify({ version: 1, env });
  const name = shortHash(content);
  const path = join(folder, `${name}.env`);
  if (statOf(path)) utimesSync(path, new Date(), new Date());
  else {
    const isFirst = !statOf(folder);
    makePrivateFolder(folder);
    replaceFile(path, content, { durable: true });
    for (const each of isFirst ? [folder, dirname(folder), dirname(dirname(folder))] : [folder])
      syncFolder(each);
  }
  return name;
}

export const loadEnvironment = ({ folder }: Pick<Store, "folder">, name: string) =>
  (JSON.parse(readFileSync(join(folder, `${name}.env`), "utf8")) as { env: Env }).env;
