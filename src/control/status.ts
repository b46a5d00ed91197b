import { join } from "node:path";
import type { App, Config, KindName } from "../config/config.ts";
import { asProblem } from "../errors.ts";
import type { LogPlace } from "../log/paths.ts";
import { hasEnded, type LastExit, logPlaceOf, readStatus, type State, type Status } from "../loop/status.ts";
import { isAlive, type ProcessTable, processTable } from "../os/processes.ts";
import { treeOf, usageOf } from "../os/tree.ts";

/** What `--status --json` prints. */
export interface AppStatus {
  app: string;
  kind: KindName | null;
  state: State;
  pid: number | null;
  loop_pid: number | null;
  started: string | null;
  since: string | null;
  restarts: number;
  last_exit: LastExit | null;
  next_run: string | null;
  failing: string | null;
  cfg: string;
  cfg_error: string | null;
  logfile: string | null;
  lockfile: string | null;
  cpu: number | null;
  memory: number | null;
}

/** The status file, and whether its loop is alive. If that was killed and left an app running, it is replaced first. */
export async function inspect({ stateDir }: App): Promise<{ status: Status | undefined; live: boolean }> {
  for (let tries = 3; ; tries--) {
    const status = readStatus(stateDir);
    if (!status || hasEnded(status)) return { status, live: false };
    if (isAlive(status.loop)) return { status, live: true };
    if (tries === 0 || !(isAlive(status.guardian) || isAlive(status.run?.main)))
      return { status, live: false };
    await (await import("./revive.ts")).revive(stateDir, status.guardian);
  }
}

/** A stopped app's cfg, or what is wrong with it. */
export async function tryConfig(app: App): Promise<{ config?: Config; error?: string }> {
  try {
    return { config: (await import("../config/load.ts")).loadConfig(app) };
  } catch (error) {
    return { error: asProblem(error).message };
  }
}

export async function statusOf(app: App, table?: ProcessTable, configOf = tryConfig): Promise<AppStatus> {
  const { status, live } = await inspect(app);
  const running = live ? status : undefined;
  const { config, error = null } = running ? {} : await configOf(app);
  const main = running?.run?.main;
  let usage: Pick<AppStatus, "cpu" | "memory"> = { cpu: null, memory: null };
  if (running) {
    const processes = table ?? (await processTable());
    const children = processes.childrenOf(running.loop.pid).filter((pid) => pid !== running.guardian?.pid);
    // Every kind but a service does work of its own in the loop.
    const loop = running.kind === "service" ? [] : (processes.get(running.loop.pid) ?? []);
    usage = usageOf(treeOf(processes, main ? [main.pid, ...children] : children).concat(loop));
  }
  const failed = status?.state === "failed";
  return {
    app: app.name,
    kind: config?.kind ?? status?.kind ?? null,
    state: running?.state ?? (failed ? "failed" : "stopped"),
    pid: main?.pid ?? null,
    loop_pid: running?.loop.pid ?? null,
    started: running?.started ?? null,
    since: status && (running || hasEnded(status)) ? status.since : null,
    restarts: status?.restarts ?? 0,
    last_exit: status?.last_exit ?? null,
    next_run: running?.next_run ?? null,
    failing: status && (running || failed) ? status.failing : null,
    cfg: running?.cfg ?? app.cfg,
    cfg_error: running?.cfg_error ?? error,
    logfile: config?.logfile ?? status?.logfile ?? null,
    lockfile: config?.lockfile ?? status?.lockfile ?? null,
    ...usage,
  };
}

const EXIT_STOPPED = 3;

export function statusExitCode({ state, failing }: AppStatus): number {
  if (failing || state === "failed" || state === "backoff") return 1;
  return state === "stopped" ? EXIT_STOPPED : 0;
}

/** Gives the function that says where an app's log is now, which a bounce or a reload can change. */
export async function locateLog(app: App): Promise<() => LogPlace> {
  const { status, live } = await inspect(app);
  const fallback = status ? logPlaceOf(status) : { logfile: join(app.stateDir, `${app.name}.log`) };
  let place: LogPlace = (!live && (await tryConfig(app)).config) || fallback;
  return () => {
    const now = readStatus(app.stateDir);
    if (now && !hasEnded(now) && (live || now.loop.pid !== status?.loop.pid)) place = logPlaceOf(now);
    return place;
  };
}
