import type { App } from "../config/config.ts";
import type { StartReport } from "../control/launch.ts";
import { bounce, start, type Starter } from "../control/start.ts";
import type { Credentials } from "../dashboard/token.ts";
import { asProblem, EXIT_FAILED } from "../errors.ts";
import { askKind } from "../loop/channel.ts";
import type { Verdict } from "../loop/kind.ts";
import { hasEnded, logPlaceOf, readStatus, type Status } from "../loop/status.ts";
import type { Call } from "./arguments.ts";
import type { AppCommand } from "./command.ts";
import { launcher } from "./launcher.ts";
import { printError, printProgress } from "./print.ts";

/** Enough for a stack trace and the message above it. */
const EXCERPT_LINES = 40;

/** The end of the last run's output, which ctl's own lines set off from earlier runs and from a retry. */
async function lastOutput(status: Status): Promise<string[]> {
  const { lastLines } = await import("../log/reader.ts");
  const { isNote } = await import("../log/writer.ts");
  const lines = lastLines(logPlaceOf(status), 2 * EXCERPT_LINES)
    .trimEnd()
    .split("\n");
  const noted = lines.slice(0, lines.findLastIndex(isNote) + 1 || undefined);
  const output = noted.slice(0, noted.findLastIndex((line) => line && !isNote(line)) + 1);
  return output.slice(output.findLastIndex(isNote) + 1).slice(-EXCERPT_LINES);
}

async function explainFailure({ name, stateDir }: App, message: string): Promise<void> {
  const status = readStatus(stateDir);
  const keepsTrying = status && !hasEnded(status);
  const fix = keepsTrying
    ? `The loop keeps trying: follow it with \`ctl ${name} -f\`, or stop it with -k`
    : `See \`ctl ${name} -t\``;
  printError(`${name}: ${message.replace(/\.$/, "")}. ${fix}.`);
  for (const line of status ? await lastOutput(status) : []) printError(`  | ${line}`);
}

/** One who starts a dashboard that is running has come for its link. */
async function linkOf({ stateDir }: App, { message }: Verdict): Promise<string> {
  if (!message.startsWith("is already") || readStatus(stateDir)?.kind !== "dashboard") return "";
  const credentials = (await askKind(stateDir, null)) as Credentials | null | undefined;
  return credentials ? `: ${credentials.link}` : "";
}

/** Tells the user how a start or bounce went, and gives the exit status. */
export async function announce(app: App, attempt: Promise<Verdict>, { json }: Call): Promise<number> {
  const caller = process.ppid;
  const printReport = (report: Omit<StartReport, "app">) =>
    printProgress(JSON.stringify({ app: app.name, ...report }));
  const verdict = await attempt.catch((error) => {
    const { message, exitCode } = asProblem(error);
    if (json) printReport({ ok: false, message: "could not start", exit_code: exitCode, error: message });
    throw error;
  });
  const exit = verdict.ok ? 0 : EXIT_FAILED;
  // After Ctrl-C the start goes on, but the terminal is no longer ours to write on.
  if (process.ppid !== caller) return exit;
  if (json) printReport({ ...verdict, exit_code: exit });
  else if (verdict.ok) printProgress(`${app.name} ${verdict.message}${await linkOf(app, verdict)}`);
  else await explainFailure(app, verdict.message);
  return exit;
}

const inThisProcess: Starter = async (app) => (await import("./become-loop.ts")).becomeLoop(app);
const starter = () => (launcher.detachable ? inThisProcess : undefined);

export const startApp: AppCommand = (app, call) => announce(app, start(app, starter()), call);

export const bounceApp: AppCommand = (app, call) =>
  announce(app, bounce(app, { now: call.now, starter: starter() }), call);
