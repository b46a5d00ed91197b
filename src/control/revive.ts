import { PLAIN_NODE, resumeCommand } from "../loop/guardian.ts";
import { hasEnded, readStatus } from "../loop/status.ts";
import { nullDevice } from "../os/pipes.ts";
import { identify, isAlive, type ProcessId } from "../os/processes.ts";
import { spawn } from "../os/spawn.ts";
import { pollUntil } from "../os/wait.ts";

const TAKEOVER_TIMEOUT_MS = 10_000;

/** Has a new loop take over from a killed one, and waits until it has. `guardian` may be doing so already. */
export async function revive(stateDir: string, guardian: ProcessId | null): Promise<void> {
  const fds = [nullDevice(), nullDevice(), nullDevice()];
  const successor = isAlive(guardian)
    ? guardian
    : identify(
        spawn({
          argv: resumeCommand(stateDir),
          cwd: "/",
          env: process.env,
          vars: PLAIN_NODE,
          fds,
          leads: "session",
        }).pid,
      );
  const hasTakenOver = () => {
    const wasAlive = isAlive(successor);
    const status = readStatus(stateDir);
    return !wasAlive || !status || hasEnded(status) || isAlive(status.loop);
  };
  await pollUntil(hasTakenOver, { timeoutMs: TAKEOVER_TIMEOUT_MS, everyMs: 5 });
}
