// The loop's one private channel: a socket in its state folder, with one JSON line each way.
import { closeSync, openSync, rmSync } from "node:fs";
import type { Server, Socket } from "node:net";
import { join } from "node:path";
import { asProblem, ifExists, Problem } from "../errors.ts";
import type { Verdict } from "./kind.ts";

export type Request =
  | { type: "start" }
  | { type: "bounce"; cfg: string; now: boolean }
  | { type: "stop"; now: boolean }
  | { type: "kind"; body: unknown };

type Answer<R extends Request> = {
  start: Verdict;
  bounce: Verdict;
  stop: null;
  kind: unknown;
}[R["type"]];
type Reply = { answer: unknown } | { problem: { message: string; exitCode: number } };

const LONGEST_SOCKET_PATH = 100;
const net = () => process.getBuiltinModule("node:net");

/** A socket's path has a short limit, which a path through an open descriptor gets round. */
function socketPath(stateDir: string): { path: string; fd?: number } {
  const path = join(stateDir, "socket");
  if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return { path };
  const fd = openSync(stateDir, "r");
  return { path: `/proc/self/fd/${fd}/socket`, fd };
}

/** Undefined if the other end goes away first. */
function readLine<T>(socket: Socket): Promise<T | undefined> {
  return new Promise((resolve) => {
    let text = "";
    socket.setEncoding("utf8");
    socket.on("error", () => {}).on("close", () => resolve(undefined));
    socket.on("data", (more: string) => {
      text += more;
      if (!more.endsWith("\n")) return;
      try {
        resolve(JSON.parse(text) as T);
      } catch {
        socket.destroy();
      }
    });
  });
}

/** Only the holder of the app's lock may call this. `answer` gives undefined to say "ask the next loop". */
export function serve(stateDir: string, answer: (request: Request) => unknown): Server {
  const { path } = socketPath(stateDir);
  rmSync(path, { force: true });
  const server = net().createServer(async (socket) => {
    const request = await readLine<Request>(socket);
    if (!request) return;
    let reply: Reply;
    try {
      reply = { answer: await answer(request) };
    } catch (error) {
      const { message, exitCode } = asProblem(error);
      reply = { problem: { message, exitCode } };
    }
    socket.end(`${JSON.stringify(reply)}\n`);
  });
  return server.listen(path);
}

/** Sends a request to an app's loop. Undefined if there is no loop, or it ended without answering. */
export async function ask<R extends Request>(stateDir: string, request: R): Promise<Answer<R> | undefined> {
  const { path, fd } = ifExists(() => socketPath(stateDir)) ?? {};
  if (!path) return undefined;
  const socket = net().connect(path);
  socket.write(`${JSON.stringify(request)}\n`);
  const reply = await readLine<Reply>(socket);
  socket.destroy();
  if (fd !== undefined) closeSync(fd);
  if (reply && "problem" in reply) throw Problem.relayed(reply.problem.message, reply.problem.exitCode);
  return reply?.answer as Answer<R> | undefined;
}

/** Asks the function that the kind gave to `onRequest`. Undefined if no loop is running. */
export const askKind = (stateDir: string, body: unknown) => ask(stateDir, { type: "kind", body });

/** After a run in the foreground, has the app's loop, if there is one, take the result into its status. */
export const tellOfRun = (stateDir: string) => askKind(stateDir, null).catch(() => {});
