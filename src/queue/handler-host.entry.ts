// The process that runs a queue's module handlers.
import { AsyncLocalStorage } from "node:async_hooks";
import { inspect } from "node:util";
import { fingerprint } from "../os/files.ts";
import { listenToParent, tellParent } from "../run/parent-line.ts";
import { importUserModule, onUserModuleLoad } from "../run/user-module.ts";
import type { HostEvent, HostJob, HostOrders } from "./host-protocol.ts";
import type { Handler } from "./types.ts";

const current = new AsyncLocalStorage<{ id: number; running: boolean }>();
const handlers = new Map<string, Promise<Handler>>();
const events: HostEvent[] = [];

function take(jobs: HostOrders): void {
  if (jobs.length === 0) flush();
  for (const job of jobs) void run(job);
}

function flush(): void {
  tellParent(events.splice(0));
}

function tell(event: HostEvent): void {
  if (events.push(event) === 1) setImmediate(() => events.length > 0 && flush());
}

/** What a handler prints goes to its own job's log, and at once, in case a crash follows. */
function divert(stream: NodeJS.WriteStream): void {
  const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    const job = current.getStore();
    if (!job?.running) return write(chunk, ...rest);
    const encoding = typeof rest[0] === "string" ? (rest[0] as BufferEncoding) : undefined;
    events.push(["output", job.id, Buffer.from(chunk as string, encoding).toString("base64")]);
    flush();
    const callback = rest.at(-1);
    if (typeof callback === "function") process.nextTick(callback);
    return true;
  };
}

async function load(path: string): Promise<Handler> {
  try {
    const { default: handler } = await importUserModule(path);
    if (typeof handler === "function") return handler as Handler;
    throw new TypeError(`${path} has no default export that is a function`);
  } catch (error) {
    tell(["spoilt"]);
    throw error;
  }
}

function run({ path, payload, ...job }: HostJob): Promise<void> {
  const scope = { id: job.id, running: true };
  return current.run(scope, async () => {
    try {
      await (
        await handlers.getOrInsertComputed(path, load)
      )(JSON.parse(payload), job);
      tell(["done", job.id]);
    } catch (error) {
      console.error(error);
      const message =
        error instanceof Error
          ? error.message || error.name
          : typeof error === "string"
            ? error
            : inspect(error);
      tell(["failed", job.id, `${message}`]);
    }
    scope.running = false;
  });
}

[process.stdout, process.stderr].forEach(divert);
onUserModuleLoad((file) => tell(["loaded", file, fingerprint(file)]));
process.on("exit", flush);
listenToParent(take, () => process.exit());
