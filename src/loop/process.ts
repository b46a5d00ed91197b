// What makes a process fit to be a loop: its title, its signals and its last resort.
import type { App } from "../config/config.ts";
import { asProblem } from "../errors.ts";
import { leaveSession, shedMemory } from "../os/detach.ts";
import { blockFor } from "../os/files.ts";
import { sendSignal } from "../os/processes.ts";
import { LOOP_TITLE } from "../os/tree.ts";
import { MARK } from "../run/strays.ts";
import type { Loop } from "./loop.ts";

const PASSED_ON = ["SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGWINCH"] as const;
/** Keeps a fault that strikes every loop at once from eating a core. */
const CRASH_PAUSE_MS = 500;
const SHED_AFTER_MS = 300;

/** From here on this process is no part of its caller's terminal, folder or, if that is an app, tree. */
export function detach(app: App): void {
  process.title = LOOP_TITLE + app.name;
  delete process.env[MARK];
  leaveSession();
  process.chdir("/");
}

export function attend(loop: Loop, stopSignals: readonly NodeJS.Signals[] = ["SIGTERM", "SIGINT"]): void {
  let asked = false;
  for (const signal of stopSignals) {
    process.on(signal, () => {
      loop.stop({ now: asked });
      asked = true;
    });
  }
  for (const signal of PASSED_ON.filter((each) => !stopSignals.includes(each))) {
    process.on(signal, () => loop.status.run && sendSignal(loop.status.run.main.pid, signal));
  }
  process.on("uncaughtException", (error) => {
    loop.log.note(`the loop met a fault and ends here: ${error.stack ?? asProblem(error).message}`);
    blockFor(CRASH_PAUSE_MS);
    process.exit(1);
  });
}

export const settleDown = () => setTimeout(shedMemory, SHED_AFTER_MS).unref();

/** Ends the process once the last answers are on their way. */
export async function leave(exit: number): Promise<never> {
  await new Promise(setImmediate);
  process.exit(exit);
}
