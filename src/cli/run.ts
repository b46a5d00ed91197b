import { loadConfig } from "../config/load.ts";
import { claim } from "../control/claim.ts";
import { startNeeds } from "../control/start.ts";
import { Problem } from "../errors.ts";
import { StdoutEcho } from "../log/echo.ts";
import { Loop } from "../loop/loop.ts";
import { attend, leave, settleDown } from "../loop/process.ts";
import { readStatus } from "../loop/status.ts";
import { exitAtOnce } from "../os/detach.ts";
import { isAlive } from "../os/processes.ts";
import { adoptOrphans } from "../os/reaper.ts";
import { FOREGROUND_TITLE } from "../os/tree.ts";
import { pollUntil } from "../os/wait.ts";
import type { AppCommand } from "./command.ts";
import { loadKind } from "./kinds.ts";
import { isTerminal } from "./print.ts";

const CLAIM_TIMEOUT_MS = 15_000;

/** `--run`: the loop in the foreground, for systemd and containers. */
export const run: AppCommand = async (app) => {
  const caller = { ...process.env };
  const config = loadConfig(app, caller);
  await startNeeds(app, config);
  const echo = new StdoutEcho();
  const alreadyRunning = () =>
    new Problem(app.name, "it is already running", `Stop it first with \`ctl ${app.name} -k\``);
  const take = () => {
    const status = readStatus(app.stateDir);
    if (isAlive(status?.loop) && !["stopping", "stopped", "failed"].includes(status.state))
      throw alreadyRunning();
    return claim(
      app,
      (lock, previous) => new Loop({ app, config, caller, lock, previous, loadKind, echo: echo.write }),
    );
  };
  const loop = (await pollUntil(take, { timeoutMs: CLAIM_TIMEOUT_MS }))?.value;
  if (!loop) throw alreadyRunning();
  process.title = FOREGROUND_TITLE + app.name;
  adoptOrphans();
  const running = loop.run();
  // On a terminal a hang-up means that the user has gone. Elsewhere it is a request to the app.
  attend(loop, isTerminal(1) ? ["SIGTERM", "SIGINT", "SIGHUP"] : undefined);
  settleDown();
  const exit = await running;
  // A write that a stalled reader holds up would hold up an orderly exit too.
  if (!(await echo.flush())) exitAtOnce(exit);
  return leave(exit);
};
