import { closeSync } from "node:fs";
import { Socket } from "node:net";
import { text } from "node:stream/consumers";
import type { App } from "../config/config.ts";
import { Problem } from "../errors.ts";
import { launcherPath } from "../install.ts";
import type { Verdict } from "../loop/kind.ts";
import { nullDevice, pipe } from "../os/pipes.ts";
import { spawn } from "../os/spawn.ts";

/** What `ctl APP -s --json` prints. */
export type StartReport = Verdict & { app: string; exit_code: number; error?: string };

/** Starts an app's loop as a process of its own, through the launcher, as a user would. */
export async function launch(app: App): Promise<Verdict> {
  const [read, write] = pipe();
  const output = text(new Socket({ fd: read, writable: false }));
  try {
    const argv = ["bash", launcherPath, app.cfg, "-s", "--json"];
    spawn({ argv, cwd: "/", env: process.env, fds: [nullDevice(), write, nullDevice()], leads: "session" });
  } finally {
    closeSync(write);
  }
  const printed = await output;
  if (!printed) return { ok: false, message: "could not start: its loop ended without a word" };
  const { ok, message, error, exit_code: exitCode } = JSON.parse(printed) as StartReport;
  if (error) throw Problem.relayed(error, exitCode);
  return { ok, message };
}
