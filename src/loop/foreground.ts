import { onExit } from "signal-exit";
import type { App, Config, KindName } from "../config/config.ts";
import { LiveConfig } from "../config/live.ts";
import { ignoring } from "../errors.ts";
import { noteLine } from "../log/writer.ts";
import { writeFully } from "../os/files.ts";
import { sendSignal } from "../os/processes.ts";
import { Shift } from "./context.ts";
import type { Context, Log } from "./kind.ts";
import { ownerOf } from "./status.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const toDescriptor = (fd: number, content: string | Uint8Array) =>
  ignoring(["EPIPE", "EIO"], () => writeFully(fd, content));

export interface Foreground {
  /** Marks the children, for `endStrays`. The default is shared by all foreground verbs of the app. */
  owner?: string;
  /** The default writes notes to stderr and output to stdout. */
  log?: Log;
  /** How long work in hand may go on after a first Ctrl-C or TERM. A second ends it. The default is no time. */
  graceMs?: number;
}

/**
 * Runs a kind, or any other use of a context, in this process and with no lockfile or status.
 * Gives its result, and the signal that stopped it if one did.
 */
export async function inForeground<K extends KindName, T>(
  app: App,
  config: Config<K>,
  work: (context: Context<K>) => Promise<T>,
  { owner = `${ownerOf(app.stateDir)}.fg`, graceMs = 0, ...options }: Foreground = {},
): Promise<{ result: T; signal: NodeJS.Signals | undefined }> {
  const log = options.log ?? {
    note: (text) => toDescriptor(2, noteLine(text)),
    write: (bytes) => toDescriptor(1, bytes),
  };
  const live = new LiveConfig(app, process.env, config, ({ error }) => error && log.note(error));
  const shift = new Shift({
    app,
    owner,
    log,
    interrupted: undefined,
    config: () => live.refresh(),
    report() {},
    started() {},
    onRequest() {},
    lockfile: { check: () => true, handOver() {} },
  });
  let signal: NodeJS.Signals | undefined;
  const stop = (received: NodeJS.Signals) => {
    shift.stop(signal ? 0 : graceMs);
    signal ??= received;
  };
  for (const name of STOP_SIGNALS) process.on(name, stop);
  // Children have sessions of their own, so a crash or a SIGQUIT here would otherwise leave them running.
  const unhook = onExit(() => {
    for (const { pid } of shift.children)
      for (const target of pid ? [pid, -pid] : []) sendSignal(target, "SIGTERM");
  });
  try {
    const result = await work(shift.context as unknown as Context<K>);
    return { result, signal };
  } finally {
    await shift.end();
    unhook();
    for (const name of STOP_SIGNALS) process.off(name, stop);
  }
}
