import { closeSync } from "node:fs";
import { bundled } from "../install.ts";
import { nullDevice, pipe } from "../os/pipes.ts";
import { identify, type ProcessId, sendSignal } from "../os/processes.ts";
import { spawn } from "../os/spawn.ts";
import { MARK } from "../run/strays.ts";
import { ownerOf } from "./status.ts";

export const GUARDIAN_TAG = "guardian";

/** NODE_OPTIONS is for the user's programs, and not for ctl. */
export const PLAIN_NODE = { NODE_OPTIONS: undefined };

/** The command that takes over from an app's killed loop. */
export const resumeCommand = (stateDir: string) => [process.execPath, bundled("ctl"), "--resume", stateDir];

/** A shell that waits on a pipe from the loop. If the pipe closes, the loop was killed, and it starts another. */
export class Guardian {
  readonly id: ProcessId | null;
  readonly #ended: Promise<unknown>;
  watching = true;

  constructor(stateDir: string) {
    const [read, write] = pipe();
    try {
      const { pid, ended } = spawn({
        program: "/bin/sh",
        argv: [
          "ctl-guardian",
          "-c",
          'read -r _; exec "$@" </dev/null',
          "ctl-guardian",
          ...resumeCommand(stateDir),
        ],
        cwd: "/",
        env: process.env,
        vars: { ...PLAIN_NODE, [MARK]: `${ownerOf(stateDir)}/${GUARDIAN_TAG}` },
        fds: [read, nullDevice(), nullDevice()],
        leads: "session",
      });
      this.id = identify(pid) ?? null;
      this.#ended = ended.then(() => {
        this.watching = false;
        closeSync(write);
      });
    } catch (error) {
      closeSync(write);
      throw error;
    } finally {
      closeSync(read);
    }
  }

  async dismiss(): Promise<void> {
    if (this.watching && this.id) sendSignal(this.id.pid, "SIGKILL");
    await this.#ended;
  }
}
