// What a loop needs to take over from a killed one, even if the cfg is by then broken or gone.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { App, Config } from "../config/config.ts";
import { readVersioned, replaceFile } from "../os/files.ts";
import type { Env } from "../os/spawn.ts";

export interface Saved {
  app: App;
  /** The environment that `-s` was called in. */
  caller: Env;
  config: Config;
}

const savedPath = (stateDir: string) => join(stateDir, "loop.json");

export const save = (saved: Saved) =>
  replaceFile(savedPath(saved.app.stateDir), JSON.stringify({ version: 1, ...saved }));

export const readSaved = (stateDir: string): Saved | undefined =>
  readVersioned<Saved & { version: 1 }>(savedPath(stateDir), 1);

/** It holds the app's secrets, so it is kept no longer than it is needed. */
export const forgetSaved = (stateDir: string) => rmSync(savedPath(stateDir), { force: true });
