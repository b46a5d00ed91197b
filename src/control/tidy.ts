import { rmSync } from "node:fs";
import type { App } from "../config/config.ts";
import { forgetSaved, readSaved } from "../loop/saved.ts";
import { lockfileExists, makerOf } from "../loop/lockfile.ts";
import { hasEnded, ownerOf, writeStatus } from "../loop/status.ts";
import { endStrays } from "../run/strays.ts";
import { claim, STRAY_GRACE_MS } from "./claim.ts";
import { tryConfig } from "./status.ts";
import { clearLockfile } from "./unmanaged.ts";

/** `-k` for an app with no loop: ends what a killed one left, and clears the lockfile. Undefined if a loop turns up. */
export async function tidyUp(app: App): Promise<string | undefined> {
  const { stateDir } = app;
  const claimed = await claim(app, (lock, previous) => ({ lock, previous }));
  if (!claimed) return undefined;
  using _ = claimed.value.lock;
  const { previous } = claimed.value;
  if (previous && !hasEnded(previous)) {
    const { lockfile, orphans, run } = previous;
    if (lockfileExists(lockfile) && (makerOf(lockfile) ?? stateDir) === stateDir)
      rmSync(lockfile, { force: true });
    const graceMs = readSaved(stateDir)?.config.stop_timeout ?? STRAY_GRACE_MS;
    await endStrays({ owner: ownerOf(stateDir), recorded: run ? [run.main, ...orphans] : orphans }, graceMs);
    forgetSaved(stateDir);
  }
  if (previous && previous.state !== "stopped") {
    writeStatus(stateDir, {
      ...previous,
      state: "stopped",
      since: new Date().toISOString(),
      failing: null,
      run: null,
    });
  }
  const { config } = await tryConfig(app);
  return config && (await clearLockfile(app, config)) ? "stopped: its lockfile is cleared" : "is not running";
}
