import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { errorCode, UsageProblem } from "../errors.ts";
import { currentFolder } from "../os/folders.ts";
import { shellQuote } from "../run/shell.ts";
import { wrongCall } from "./arguments.ts";
import type { Command } from "./command.ts";
import { print } from "./print.ts";

const template = (
  command: string,
  cwd: string | undefined,
) => `# Start with -s, bounce with -b, kill with -k, tail with -t and follow with -f.
command = ${command}
${cwd ? `cwd = ${cwd}\n` : ""}
# The start waits for this: "port N", an http:// URL, "log REGEX" or "run COMMAND".
# ready = port 8080

# Wait this long after each run, in place of restarting at once.
# interval = 5m

# The default is in ctl's state folder. Paths are relative to this file.
# logfile = logs/app.log

# Names in capitals are the app's environment.
# PORT = 8080
`;

export const init: Command = ({ app, beside, command }) => {
  if (!app || command.length === 0)
    throw wrongCall("--init needs an app and a command", "Write `ctl APP --init -- COMMAND...`");
  // One word is a shell line as it stands. Several are an argv.
  const line = command.length === 1 ? command[0]! : command.map(shellQuote).join(" ");
  if (/[\r\n]/.test(line)) throw wrongCall("a cfg's command is one line", "Put this one in a script");
  const here = currentFolder();
  const cfg = `${resolve(here, join(beside ?? "", app)).replace(/\.cfg$/, "")}.cfg`;
  mkdirSync(dirname(cfg), { recursive: true });
  try {
    // The command was typed here, so this is where it runs.
    writeFileSync(
      cfg,
      template(line, dirname(cfg) === here ? undefined : `'${relative(dirname(cfg), here)}'`),
      { flag: "wx" },
    );
  } catch (error) {
    throw errorCode(error) === "EEXIST"
      ? new UsageProblem(cfg, "this cfg exists already", "Edit it, or choose another name")
      : error;
  }
  print(`Wrote ${cfg}. Start it with \`ctl ${app} -s\`.`);
  return 0;
};
