import { spawnSync } from "node:child_process";

/** Test options: outside CI, skip with this message unless `met`. In CI nothing may be missing. */
export function requires(met, what) {
  if (!met && process.env.CI) throw new Error(`CI needs ${what}`);
  return { skip: met ? false : `needs ${what}` };
}

export const requiresProgram = (name) =>
  requires(spawnSync("sh", ["-c", 'command -v "$0"', name]).status === 0, `the program ${name}`);

/** For what only root can set up, which CI need not be. */
export const asRoot = { skip: process.getuid() === 0 ? false : "needs root" };

export const needsNamespaces = () =>
  requires(spawnSync("unshare", ["-rm", "true"]).status === 0, "user namespaces");
