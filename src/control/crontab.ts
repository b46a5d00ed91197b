// `--boot` where systemd does not run.
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { App } from "../config/config.ts";
import { errorCode, Problem } from "../errors.ts";
import { launcherPath } from "../install.ts";
import { makePrivateFolder, replaceFile } from "../os/files.ts";
import { shellQuote } from "../run/shell.ts";
import { bootEnvironment, bootName } from "./boot-record.ts";

// latin1 gives the user's other lines back byte for byte.
const crontab = (args: string[], input = "") =>
  spawnSync("crontab", args, {
    input: Buffer.from(input, "latin1"),
    encoding: "latin1",
    env: { ...process.env, LC_ALL: "C" },
  });

const refused = (stderr: string) =>
  new Problem("crontab", stderr.trim().replace(/\.$/, "") || "it failed", "Put that right, then try again");

/** Undefined if cron is not installed. */
function readLines(): string[] | undefined {
  const { status, stdout, stderr, error } = crontab(["-l"]);
  if (errorCode(error) === "ENOENT") return undefined;
  // Any other failure must not pass for an empty crontab, which would then replace the real one.
  if (status !== 0 && !/no crontab|no such file/i.test(stderr)) throw refused(stderr);
  return stdout ? stdout.replace(/\n$/, "").split("\n") : [];
}

function writeLines(lines: readonly string[]): void {
  const { status, stderr } = crontab(["-"], lines.map((line) => `${line}\n`).join(""));
  if (status !== 0) throw refused(stderr);
}

const isLineOf = (app: App) => (line: string) => line.trimEnd().endsWith(`# ${bootName(app)}`);

/** cron cuts a command at 1,000 characters, which a long PATH can pass, so the variables go in a file. */
const variablesPath = ({ stateDir }: App) => join(stateDir, "boot.env");

export function installCronLine(app: App): string[] {
  const lines = readLines();
  if (!lines)
    throw new Problem(
      app.name,
      "neither systemd nor cron is here to start it",
      "Install cron, or have your init system run `ctl APP --run`",
    );
  makePrivateFolder(app.stateDir);
  const exports = Object.entries(bootEnvironment()).map(
    ([name, value]) => `export ${name}=${shellQuote(value)}\n`,
  );
  replaceFile(variablesPath(app), exports.join(""), { durable: true });
  const command = `. ${shellQuote(variablesPath(app))} && ${shellQuote(launcherPath)} ${shellQuote(app.cfg)} -s >/dev/null`;
  const line = `@reboot ${command.replaceAll("%", "\\%")} # ${bootName(app)}`;
  if (line.includes("\n"))
    throw new Problem(app.cfg, "a crontab line cannot hold a path with a newline", "Rename it");
  writeLines([...lines.filter((each) => !isLineOf(app)(each)), Buffer.from(line).toString("latin1")]);
  return [`Wrote PATH to ${variablesPath(app)}, and this line to your crontab:`, `  ${line}`];
}

export function removeCronLine(app: App): string[] {
  const lines = readLines();
  if (!lines?.some(isLineOf(app))) return [];
  writeLines(lines.filter((line) => !isLineOf(app)(line)));
  rmSync(variablesPath(app), { force: true });
  return ["Removed its @reboot line from your crontab."];
}
