import { onExit } from "signal-exit";
import type { App, Config, KindName } from "../config/config.ts";
import { LiveConfig } from "../config/live.ts";
import { noteLine } from "../log/writer.ts";
import { writeRegardless } from "../os/files.ts";
import { sendSignal } from "../os/processes.ts";
import { ChildOutput } from "../run/output.ts";
import { Shift } from "./context.ts";
import type { Context, Log } from "./kind.ts";
import { ownerOf } from "./status.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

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
 * Gives its exit status, or the one that a shell gives for the signal that stopped it.
 */
export async function inForeground<K extends KindName>(
  app: App,
  config: Config<K>,
  work: (context: Context<K>) => Promise<number>,
  { owner = `${ownerOf(app.stateDir)}.fg`, graceMs = 0, ...options }: Foreground = {},
): Promise<number> {
  const log = options.log ?? {
    note: (text) => writeRegardless(2, noteLine(text)),
    write: (bytes) => writeRegardless(1, bytes),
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
  // Children have process groups of their own, so a crash or a SIGQUIT here would otherwise leave them running.
  const unhook = onExit(() => {
    for (const { pid } of shift.children)
      for (const target of pid ? [pid, -pid] : []) sendSignal(target, "SIGTERM");
  });
  try {
    const exit = await work(shift.context as unknown as Context<K>);
    return signal ? 128 + process.getBuiltinModule("node:os").constants.signals[signal] : exit;
  } finally {
    await shift.end();
    ChildOutput.leaveAll();
    unhook();
    for (const name of STOP_SIGNALS) process.off(name, stop);
  }
}
