import type { App } from "../config/config.ts";
import { loadConfig } from "../config/load.ts";
import { startThroughBoot } from "../control/boot-record.ts";
import { claim } from "../control/claim.ts";
import { startNeeds } from "../control/start.ts";
import type { Verdict } from "../loop/kind.ts";
import { Loop } from "../loop/loop.ts";
import { attend, detach, leave, settleDown } from "../loop/process.ts";
import { releaseDescriptors } from "../os/detach.ts";
import { leaveInstallNote } from "./install-note.ts";
import { loadKind } from "./kinds.ts";
import { launcher } from "./launcher.ts";

/** Makes this process the app's loop, which saves a second start of Node. Undefined if another loop has it. */
export async function becomeLoop(app: App): Promise<Verdict | undefined> {
  const caller = { ...process.env };
  const config = loadConfig(app, caller);
  await startNeeds(app, config);
  if (await startThroughBoot(app)) return undefined;
  const claimed = await claim(app, (lock, previous) => {
    // First, so that no Ctrl-C can fall between the lockfile and the loop that answers for it.
    detach(app);
    return new Loop({ app, config, caller, lock, previous, loadKind });
  });
  if (!claimed) return undefined;
  const loop = claimed.value;
  const verdict = loop.nextVerdict();
  const running = loop.run();
  attend(loop);
  launcher.stayOn = (lastFd) => {
    releaseDescriptors(lastFd);
    settleDown();
    void running.then(leave);
  };
  await verdict;
  leaveInstallNote();
  return verdict;
}
