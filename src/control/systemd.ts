// `--boot` where systemd runs.
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import type { App, Config } from "../config/config.ts";
import { Problem } from "../errors.ts";
import { launcherPath } from "../install.ts";
import { graceOf } from "../loop/context.ts";
import { readStatus } from "../loop/status.ts";
import { makePrivateFolder, replaceFile, statOf } from "../os/files.ts";
import { xdgFolder } from "../os/folders.ts";
import { pollUntil } from "../os/wait.ts";
import { bootEnvironment, bootName, type BootRecord, bootRecordPath } from "./boot-record.ts";

const UNIT_START_TIMEOUT_MS = 10_000;
const STOP_MARGIN_MS = 10_000;

/** The test that sd_booted(3) makes. */
export const systemdRuns = () => statOf("/run/systemd/system") !== undefined;

function command(program: string, args: string[]): string | undefined {
  const { status, stderr, error } = spawnSync(program, args, {
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  return status === 0 ? undefined : (error?.message ?? stderr.trim().replace(/\.$/, ""));
}

const systemctl = ({ user }: BootRecord, ...args: string[]) =>
  command("systemctl", [...(user ? ["--user"] : []), ...args]);

function recordFor(app: App): BootRecord & { path: string } {
  const user = process.getuid?.() !== 0;
  const unit = `${bootName(app)}.service`;
  return {
    version: 1,
    unit,
    user,
    path: join(user ? join(xdgFolder("CONFIG"), "systemd/user") : "/etc/systemd/system", unit),
  };
}

/** systemd.syntax(7) quoting. `%` begins a specifier everywhere. */
const quoted = (word: string) =>
  `"${word.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("%", "%%")}"`;

function unitText(app: App, config: Config, user: boolean): string {
  const words = [launcherPath, app.cfg, "--run"].map((word) => quoted(word).replaceAll("$", "$$$$"));
  const stopSeconds = Math.ceil(
    (graceOf(config) + config.stop_timeout + 2 * config.hook_timeout + STOP_MARGIN_MS) / 1000,
  );
  return `[Unit]
Description=ctl app ${bootName(app)}
${user ? "" : "Wants=network-online.target\nAfter=network-online.target\n"}
[Service]
ExecStart=/usr/bin/env ${words.join(" ")}
${Object.entries(bootEnvironment())
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join("\n")}
# ctl restarts the app and stops its tree. systemd only replaces a loop that was killed, so -k stays in force.
Restart=on-abnormal
KillMode=process
OOMPolicy=continue
TimeoutStopSec=${stopSeconds}
# The app has its own log.
StandardOutput=null
StandardError=journal

[Install]
WantedBy=${user ? "default.target" : "multi-user.target"}
`;
}

/** Gives the lines that tell the user what was done. */
export function installUnit(app: App, config: Config): string[] {
  const { path, ...record } = recordFor(app);
  const { username } = userInfo();
  // First, as lingering is also what starts the user's own systemd where there is no login session.
  const lingerFailure = record.user && command("loginctl", ["enable-linger", username]);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, unitText(app, config, record.user));
  const failure = systemctl(record, "daemon-reload") ?? systemctl(record, "enable", record.unit);
  if (failure) {
    rmSync(path);
    throw new Problem(
      app.name,
      `systemctl could not enable its unit: ${failure}`,
      "Put that right, then try again",
    );
  }
  makePrivateFolder(app.stateDir);
  replaceFile(bootRecordPath(app), JSON.stringify(record));
  if (lingerFailure) {
    const wrong = `${path} is enabled, but starts only at login, as lingering was refused: ${lingerFailure}`;
    throw new Problem(app.name, wrong, `Have root run \`loginctl enable-linger ${username}\``);
  }
  return [
    `Wrote and enabled ${path}.`,
    ...(record.user ? [`Turned on lingering for ${username}, so that it needs no login.`] : []),
  ];
}

/** Leaves a running app running. */
export function removeUnit(app: App): string[] {
  const { path, ...record } = recordFor(app);
  rmSync(bootRecordPath(app), { force: true });
  if (!statOf(path)) return [];
  const failure = systemdRuns() && systemctl(record, "disable", record.unit);
  if (failure)
    throw new Problem(
      app.name,
      `systemctl could not disable its unit: ${failure}`,
      "Put that right, then try again",
    );
  rmSync(path);
  systemctl(record, "daemon-reload");
  return [`Disabled and removed ${path}.`];
}

/** True once the unit's loop has taken the app. Otherwise the caller starts a loop of its own, and sees why. */
export async function startUnit(app: App, record: BootRecord): Promise<boolean> {
  const before = readStatus(app.stateDir)?.loop.pid;
  if (!systemdRuns() || systemctl(record, "start", record.unit)) return false;
  const hasLoop = () => readStatus(app.stateDir)?.loop.pid !== before;
  await pollUntil(() => hasLoop() || systemctl(record, "is-active", record.unit) !== undefined, {
    timeoutMs: UNIT_START_TIMEOUT_MS,
  });
  return hasLoop();
}
