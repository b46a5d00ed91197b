import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";

export function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

/** A zombie counts as dead. */
export const isRunning = (pid) => /^State:\s+[^ZX\s]/m.test(readProc(`${pid}/status`));

export const commandLine = (pid) => readProc(`${pid}/cmdline`).split("\0").join(" ").trim();

/** The living processes that began with this `NAME=value` in their environment. */
export const processesWith = (variable) =>
  readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid && readProc(`${pid}/environ`).split("\0").includes(variable) && isRunning(pid));

/** One that has just ended is no error. */
export function signal(pid, name = "SIGKILL") {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/** Below the range that the kernel hands to clients, so that no other test's connection takes it meanwhile. */
export async function freePort() {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 20_000);
    const server = createServer();
    const isFree = await new Promise((resolve) => {
      server
        .once("error", () => resolve(false))
        .listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
    });
    if (isFree) return port;
  }
}
