// argv: the path that the launcher was called by; "detachable", or how many flags are done; the user's words.
import { basename, dirname, resolve } from "node:path";
import { findApp } from "../control/find.ts";
import { asProblem } from "../errors.ts";
import { currentFolder } from "../os/folders.ts";
import { type Action, type Call, parseCall, wrongCall } from "./arguments.ts";
import type { AppCommand, Command } from "./command.ts";
import { handBack, launcher, restoreEnvironment } from "./launcher.ts";
import { LINKED } from "./linked.ts";
import { printError } from "./print.ts";

const GENERAL: Partial<Record<Action, () => Promise<Command>>> = {
  help: async () => (await import("./help.ts")).help,
  version: async () => (await import("./help.ts")).version,
  init: async () => (await import("./init.ts")).init,
  link: async () => (await import("./link.ts")).link,
  completion: async () => (await import("./completion.ts")).completion,
};

const FOR_APP: Partial<Record<Action, () => Promise<AppCommand>>> = {
  start: async () => (await import("./start.ts")).startApp,
  bounce: async () => (await import("./start.ts")).bounceApp,
  kill: async () => (await import("./kill.ts")).kill,
  tail: async () => (await import("./tail.ts")).tail,
  follow: async () => (await import("./follow.ts")).followApp,
  status: async () => (await import("./status.ts")).status,
  check: async () => (await import("./check.ts")).check,
  run: async () => (await import("./run.ts")).run,
  boot: async () => (await import("./boot.ts")).boot,
  "no-boot": async () => (await import("./boot.ts")).noBoot,
};

/** All else may use the terminal or last long, and so belongs in the launcher's own process. */
const FIT_FOR_BACKGROUND: readonly Action[] = ["start", "bounce", "kill"];

async function perform(action: Action, call: Call): Promise<number> {
  const general = GENERAL[action];
  if (general) return (await general())(call);
  if (call.app !== undefined) return (await FOR_APP[action]!())(findApp(call.app, call), call);
  if (action === "status") return (await import("./table.ts")).table(call);
  if (call.all) return (await import("./all.ts")).forAll(action, call);
  throw wrongCall(`--${action} needs an app`, `Write \`ctl APP --${action}\``);
}

async function main(calledAs: string, args: string[]): Promise<number> {
  const name = basename(calledAs);
  if (Object.hasOwn(LINKED, name)) return launcher.detachable ? handBack(0) : (await LINKED[name]!())(args);
  // How the Python package reaches ctl.
  if (args[0] === "--pyrunner") return main("pyrunner", args.slice(1));
  if (args[0] === "--pyrunner-relay") return (await import("./batch/relay.ts")).relay(args.slice(1));
  const script =
    name === "ctl" ? undefined : { app: name, beside: resolve(currentFolder(), dirname(calledAs)) };
  const call = parseCall(args, script);
  if (call.verb.length > 0) {
    return launcher.detachable
      ? handBack(0)
      : (await import("./verbs.ts")).runVerb(findApp(call.app!, call), call.verb);
  }
  const actions: Action[] = call.actions.includes("help")
    ? ["help"]
    : call.actions.length > 0
      ? call.actions
      : ["status"];
  for (let index = launcher.done; index < actions.length; index++) {
    const action = actions[index]!;
    if (launcher.detachable && (launcher.isLoop || !FIT_FOR_BACKGROUND.includes(action)))
      return handBack(index);
    const exit = await perform(action, call);
    if (exit !== 0) return exit;
  }
  return 0;
}

function report(error: unknown): number {
  const problem = asProblem(error);
  printError(process.env.CTL_DEBUG && error instanceof Error ? `${error.stack}` : problem.message);
  return problem.exitCode;
}

const [calledAs = "ctl", mode = "0", ...args] = process.argv.slice(2);
launcher.begin(mode);
restoreEnvironment();
void main(calledAs, args).catch(report).then(launcher.finish);
