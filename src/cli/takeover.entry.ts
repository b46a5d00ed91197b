// The entry point that takes over from a killed loop. It is run as `ctl.cjs --resume STATE_FOLDER`.
import { STRAY_GRACE_MS } from "../control/claim.ts";
import { Loop } from "../loop/loop.ts";
import { attend, detach, leave, settleDown } from "../loop/process.ts";
import { readSaved } from "../loop/saved.ts";
import { hasEnded, ownerOf, readStatus } from "../loop/status.ts";
import { statOf } from "../os/files.ts";
import { tryLock } from "../os/lock.ts";
import { isAlive } from "../os/processes.ts";
import { pollUntil } from "../os/wait.ts";
import { endStrays } from "../run/strays.ts";
import { loadKind } from "./kinds.ts";

/** The killed loop's pipe can close a moment before its lock does. */
const LOCK_TIMEOUT_MS = 5_000;

async function resume(stateDir: string): Promise<number> {
  if (!statOf(stateDir)) {
    // Nothing is left to supervise from, and an app must not run on unseen.
    await endStrays({ owner: ownerOf(stateDir) }, STRAY_GRACE_MS);
    return 1;
  }
  const isSeenTo = () => {
    const status = readStatus(stateDir);
    return !status || hasEnded(status) || isAlive(status.loop);
  };
  const lock = await pollUntil(() => tryLock(stateDir) ?? isSeenTo(), { timeoutMs: LOCK_TIMEOUT_MS });
  const previous = readStatus(stateDir);
  const saved = readSaved(stateDir);
  if (typeof lock !== "object" || !previous || hasEnded(previous) || !saved) return 0;
  detach(saved.app);
  const loop = new Loop({ ...saved, lock, previous, resuming: true, loadKind });
  const running = loop.run();
  attend(loop);
  settleDown();
  return running;
}

void resume(process.argv[3]!).then(leave);
