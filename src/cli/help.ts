import manifest from "../../package.json" with { type: "json" };
import { findApp } from "../control/find.ts";
import { tryConfig } from "../control/status.ts";
import type { Call } from "./arguments.ts";
import type { Command } from "./command.ts";
import { print } from "./print.ts";
import { describeVerb, verbsOf } from "./verbs.ts";

const USAGE = `ctl keeps the app that APP.cfg describes running.

  ctl APP -s, --start          start it, and wait until it has settled or is ready
  ctl APP -b, --bounce         check the cfg, then stop and start it
  ctl APP -k, --kill [--now]   stop it and all its processes; --now lets no job finish
  ctl APP -t, --tail [-n N]    print the last 10, or N, lines of its log
  ctl APP -f, --follow [-n N]  the same, then all that is added
  ctl APP [--status] [--json]  exit 0 if it is running, 3 if stopped, 1 if failing
  ctl APP --check [--json]     validate the cfg and print what it resolves to
  ctl APP --init -- COMMAND    write a new APP.cfg
  ctl APP --run                run the loop in the foreground
  ctl APP --boot, --no-boot    start it at boot, or no longer
  ctl APP VERB ...             a verb of its kind; \`ctl APP -h\` lists them

  ctl [--json]                 a table of the apps here and of all running ones
  ctl --all -s | -b | -k | -f  every app in this folder, in the order of their needs
  ctl --link DIR               make evry, bgproc, qme, pyrunner and the rest in DIR
  ctl --completion bash|zsh    print a completion script
  ctl -h, --help; ctl --version

Flags run in order and stop at the first failure, as in \`ctl web -b -f\`.
The apps jobs, queue and dashboard need no cfg.`;

async function verbsHelp({ app: typed, ...search }: Call): Promise<string> {
  let app;
  try {
    app = findApp(typed!, search);
  } catch {
    return "";
  }
  const { config } = await tryConfig(app);
  const verbs = config ? Object.values(await verbsOf(config.kind)) : [];
  const lines = verbs.map((verb) => `\n${describeVerb(typed!, verb)}`);
  return lines.length > 0 ? `\n\nThe verbs of ${app.name} (kind = ${config!.kind}):\n${lines.join("")}` : "";
}

export const help: Command = async (call) => {
  print(USAGE + (call.app ? await verbsHelp(call) : ""));
  return 0;
};

export const version: Command = () => {
  print(`ctl ${manifest.version}`);
  return 0;
};
