// Carrying out a `ready` or `health` check.
import { type Check } from "../config/check.ts";
import { type LogPlace } from "../log/paths.ts";
import { LogReader } from "../log/reader.ts";
import { isNote, LINE_PREFIX } from "../log/writer.ts";
import type { Context } from "../loop/kind.ts";
import { nullDevice } from "../os/pipes.ts";
import { onAbort } from "../os/wait.ts";
import { succeeded } from "../run/exit.ts";

export interface Probe extends Disposable {
  passes(timeoutMs: number, signal: AbortSignal): Promise<boolean>;
  /** How often it is worth asking while the app starts. */
  everyMs: number;
}

const LONGEST_MATCHED_LINE = 64 * 1024;

function portIsOpen(host: string, port: number, timeout: number, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = process.getBuiltinModule("node:net").connect({ host, port, timeout });
    const forget = onAbort(signal, () => socket.destroy());
    // A connection to a closed loopback port can be given that very port, and so reach itself.
    socket.on("connect", () => (resolve(socket.localPort !== port), socket.destroy()));
    socket.on("timeout", () => socket.destroy()).on("error", () => {});
    socket.on("close", () => (forget(), resolve(false)));
  });
}

function urlAnswers(url: string, timeout: number, signal: AbortSignal): Promise<boolean> {
  const { get } = /^https/i.test(url)
    ? process.getBuiltinModule("node:https")
    : process.getBuiltinModule("node:http");
  return new Promise((resolve) => {
    const request = get(url, { agent: false, signal }, (response) => {
      resolve(response.statusCode! < 400);
      request.destroy();
    });
    const timer = setTimeout(() => request.destroy(), timeout);
    request.on("error", () => {}).on("close", () => (clearTimeout(timer), resolve(false)));
  });
}

/** Passes if the app has logged a matching line since the last time it was asked. */
function logProbe(pattern: string, place: LogPlace): Probe {
  const regex = new RegExp(pattern);
  let reader = new LogReader(place, 0);
  let partial = "";
  const matches = (line: string) =>
    line !== "" && !isNote(line) && (regex.test(line) || regex.test(line.replace(LINE_PREFIX, "")));
  return {
    everyMs: 5,
    async passes(_, signal) {
      for (let chunk; !signal.aborted && (chunk = reader.read()); await new Promise(setImmediate)) {
        const lines = (partial + chunk.toString()).split(/\r?\n/);
        partial = lines.at(-1)!.slice(-LONGEST_MATCHED_LINE);
        if (!lines.some(matches)) continue;
        reader[Symbol.dispose]();
        [reader, partial] = [new LogReader(place, 0), ""];
        return true;
      }
      return false;
    },
    [Symbol.dispose]: () => reader[Symbol.dispose](),
  };
}

export function probeFor(check: Check, context: Context<"service">): Probe {
  const stateless = (everyMs: number, passes: Probe["passes"]) => ({
    everyMs,
    passes,
    [Symbol.dispose]() {},
  });
  switch (check.type) {
    case "port": {
      const hosts = check.host === "localhost" ? ["127.0.0.1", "::1"] : [check.host];
      return stateless(8, async (timeoutMs, signal) => {
        for (const host of hosts) if (await portIsOpen(host, check.port, timeoutMs, signal)) return true;
        return false;
      });
    }
    case "url":
      return stateless(25, (timeoutMs, signal) => urlAnswers(check.url, timeoutMs, signal));
    case "log":
      return logProbe(check.pattern, context.config());
    case "run":
      return stateless(200, async (timeoutMs, signal) => {
        const limits = { timeoutMs, signal, stopSignal: "SIGKILL", stopTimeoutMs: 0 } as const;
        return succeeded(await context.run({ command: check.command, stdout: nullDevice(), ...limits }).done);
      });
  }
}
