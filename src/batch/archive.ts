import { closeSync, createReadStream, fsyncSync, openSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { createZipArchive, ZipEntry } from "node:zlib";
import { ignoring } from "../errors.ts";
import { makePrivateFolder, PRIVATE_FILE, statOf, writeFully } from "../os/files.ts";
import { withoutWarnings } from "../os/platform.ts";

/** Under this, deflating costs more time than it saves room. Over the next, a file is streamed. */
const LEAST_DEFLATED = 512;
const LARGEST_READ_WHOLE = 1024 * 1024;

function* entriesOf(files: readonly string[], added: string[]): Generator<ZipEntry> {
  const taken = new Map<string, number>();
  for (const path of files) {
    const stats = statOf(path);
    if (!stats?.isFile()) continue;
    let name = basename(path);
    for (const base = name; taken.has(name);) {
      taken.set(base, taken.get(base)! + 1);
      name = base.replace(/(\.[^.]*)?$/, `~${taken.get(base)}$1`);
    }
    taken.set(name, 1);
    added.push(path);
    const options = {
      modified: stats.mtime,
      mode: stats.mode & 0o777,
      method: stats.size < LEAST_DEFLATED ? "store" : "deflate",
    } as const;
    yield withoutWarnings(() =>
      stats.size > LARGEST_READ_WHOLE
        ? ZipEntry.createStream(name, createReadStream(path), options)
        : ZipEntry.createSync(name, readFileSync(path), options),
    );
  }
}

/** Moves logs into a new zip, with a copy of `kept`. They are deleted only once the zip is safely on disk. */
export async function zipLogs(
  folder: string,
  stem: string,
  logs: readonly string[],
  kept: string,
): Promise<string> {
  makePrivateFolder(folder);
  let path = "";
  let fd: number | undefined;
  // Two runs can begin in one second.
  for (let copy = 1; fd === undefined; copy++) {
    path = join(folder, `${stem}${copy > 1 ? `~${copy}` : ""}.zip`);
    fd = ignoring(["EEXIST"], () => openSync(path, "wx", PRIVATE_FILE));
  }
  const added: string[] = [];
  try {
    for await (const chunk of withoutWarnings(() =>
      createZipArchive(entriesOf([...new Set([kept, ...logs])], added)),
    ))
      writeFully(fd, chunk);
    fsyncSync(fd);
  } catch (error) {
    rmSync(path);
    throw error;
  } finally {
    closeSync(fd);
  }
  // /dev/stdout leads to a file too, when that is where the run's output goes.
  for (const log of added)
    if (log !== kept && !/^\/(dev|proc)\/(?!shm\/)/.test(log)) rmSync(log, { force: true });
  return path;
}
