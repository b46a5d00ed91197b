import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type Address, showAddress } from "../config/kinds/dashboard.ts";
import { errorCode, Problem, reasonOf } from "../errors.ts";
import { pollUntil } from "../os/wait.ts";

/** How long a request in hand may hold up a stop. */
const DRAIN_TIMEOUT_MS = 2_000;
const MAX_CONNECTIONS = 500;
/** To send a whole request. An answer, such as a followed log, may take as long as it likes. */
const REQUEST_TIMEOUT_MS = 30_000;

export interface Listener {
  address: Address;
  close(): Promise<void>;
}

export async function listen(address: Address, answer: RequestListener): Promise<Listener> {
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, answer);
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen(address.port, address.host.replace(/^\[|\]$/g, "")), "listening");
  } catch (error) {
    const [wrong, fix] =
      errorCode(error) === "EADDRINUSE"
        ? ["this address is in use", "Stop what holds it, or set `listen` to another"]
        : [`cannot listen here (${errorCode(error) ?? reasonOf(error)})`, "Set `listen` to another address"];
    throw new Problem(showAddress(address), wrong, fix);
  }
  async function close() {
    let closed = false;
    server.close(() => (closed = true));
    // A browser keeps its connection after the answer, so those that fall idle are closed as they do.
    await pollUntil(() => (server.closeIdleConnections(), closed), { timeoutMs: DRAIN_TIMEOUT_MS });
    server.closeAllConnections();
  }
  return { address, close };
}
