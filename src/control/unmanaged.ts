// A lockfile that no loop of ctl's answers for.
import { rmSync } from "node:fs";
import { basename } from "node:path";
import type { App, Config } from "../config/config.ts";
import { ignoring, Problem } from "../errors.ts";
import { graceOf } from "../loop/context.ts";
import { lockfileExists, makerOf } from "../loop/lockfile.ts";
import { hasEnded, readStatus } from "../loop/status.ts";
import { statOf } from "../os/files.ts";
import { identify, isAlive, processTable, readProc } from "../os/processes.ts";
import { pollUntil } from "../os/wait.ts";
import { tryConfig } from "./status.ts";

/** Copies of a script that were started by other means, by name. They are waited for, and never signalled. */
async function copiesOf(script: string) {
  const runsIt = (pid: number) => {
    const [first, second] = readProc(`${pid}/cmdline`)?.split("\0") ?? [];
    const word = first?.endsWith("sh") && second ? second : first;
    const path = word && (word.startsWith("/") ? word : `/proc/${pid}/cwd/${word}`);
    return (
      path &&
      basename(path) === basename(script) &&
      ignoring(["EACCES"], () => statOf(path)?.ino) === statOf(script)?.ino
    );
  };
  return (await processTable()).pids().filter(runsIt).map(identify);
}

/** Removes the lockfile of an app that has no loop. True if there was one. */
export async function clearLockfile(app: App, config: Config): Promise<boolean> {
  const { lockfile } = config;
  if (!lockfileExists(lockfile)) return false;
  const maker = makerOf(lockfile);
  const other = maker && maker !== app.stateDir ? readStatus(maker) : undefined;
  if (other && !hasEnded(other) && isAlive(other.loop)) {
    throw new Problem(
      lockfile,
      `this lockfile belongs to ${other.cfg}, which is running`,
      `Give ${app.name} a lockfile of its own`,
    );
  }
  const copies = config.kind === "service" && config.execfile ? await copiesOf(config.execfile) : [];
  rmSync(lockfile, { force: true });
  if (await pollUntil(() => !copies.some(isAlive), { timeoutMs: graceOf(config) })) return true;
  throw new Problem(
    app.name,
    `pid ${copies.find(isAlive)?.pid}, which ctl did not start, still runs with its lockfile gone`,
    "End it yourself",
  );
}

/** A bounce takes over from a self-locking script that was started without ctl. */
export async function clearUnmanagedScript(app: App): Promise<void> {
  const { config } = await tryConfig(app);
  if (config?.selfLocking && !isAlive(readStatus(app.stateDir)?.loop)) await clearLockfile(app, config);
}
