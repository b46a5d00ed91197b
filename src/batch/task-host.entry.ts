// The process of one attempt at a TypeScript or JavaScript worker. pyrunner_host.py is Python's.
import { format } from "node:util";
import { askParent, tellParent } from "../run/parent-line.ts";
import { importUserModule } from "../run/user-module.ts";
import type { Assignment, FromWorker } from "./attempt.ts";
import { linePrefix } from "./log-line.ts";
import type { ContextCall, ContextReply } from "./shared-context.ts";

const CANNOT_LOAD = 905;

function call<T extends string | string[] = string>(...message: ContextCall): T | null {
  const reply = askParent<ContextReply>(message);
  if ("error" in reply) throw new Error(reply.error);
  return reply.value as T | null;
}

const context = {
  get(key: string, fallback?: unknown): unknown {
    const stored = call("get", `${key}`, !fallback);
    if (stored?.startsWith("p")) throw new TypeError(`\`${key}\` holds a pickle, which only Python can read`);
    return stored === null ? fallback : JSON.parse(stored.slice(1));
  },
  set: (key: string, value: unknown) => void call("set", `${key}`, `j${JSON.stringify(value) ?? "null"}`),
  has: (key: string) => call("get", `${key}`, false) !== null,
  delete: (key: string) => call("delete", `${key}`) !== null,
  keys: () => call<string[]>("keys")!,
};

const logAs = (level: string) => (value: unknown) => console.log(linePrefix(level) + format("%s", value));
const logger = { info: logAs("INFO"), success: logAs("SUCCESS"), warn: logAs("WARN"), error: logAs("ERROR") };

type Worker = Record<string, unknown> & { retcode: number };

function fail(code: number, why: string, final = false): never {
  tellParent(["failed", code, why, final] satisfies FromWorker);
  process.exit(1);
}

const describe = (error: unknown) => `${error}`.split("\n")[0]!;

/** A class, an object with `run`, or a function that is the `run`. */
async function load({ module, worker: name, argv, logfile }: Assignment): Promise<Worker> {
  const exported = await importUserModule(module);
  const found = exported[name] ?? (exported.default as Record<string, unknown> | undefined)?.[name];
  const given = { context, logger, argv, logfile, retcode: 0 };
  const isClass = typeof found === "function" && /^class\b/.test(`${found}`);
  const made = isClass
    ? Reflect.construct(found, [given])
    : typeof found === "function"
      ? { run: found }
      : found;
  if (typeof made?.run === "function") return Object.assign(made, given);
  throw new TypeError(`${module} exports no \`${name}\` that can be run`);
}

async function perform(worker: Worker): Promise<void> {
  let why: string | undefined;
  async function step(name: string, code: number): Promise<void> {
    const method = worker[name] ?? worker[name.replace(/_./, (part) => part[1]!.toUpperCase())];
    try {
      const result = await (method as Function | undefined)?.call(worker, worker);
      if (name === "on_fail" || (typeof result !== "number" && result !== true)) return;
      if (!Number.isInteger(Number(result)) || Number(result) < 0)
        throw new RangeError(`${result} is not a return code`);
      worker.retcode = Number(result) || worker.retcode;
    } catch (error) {
      console.error(error);
      worker.retcode = code;
      why ??= `failed with code ${code}: ${describe(error)}`;
    }
  }
  await step("on_start", 902);
  if (!worker.retcode) await step("run", 903);
  await (worker.retcode ? step("on_fail", 905) : step("on_success", 904));
  await step("on_destroy", 906);
  if (worker.retcode) fail(worker.retcode, why ?? `failed with code ${worker.retcode}`);
  process.exit();
}

// Node ends with status 0 when a promise can never settle.
process.on("beforeExit", () => fail(903, "awaited something that can never happen"));
void load(askParent<Assignment>(["assignment"] satisfies FromWorker)).then(perform, (error) => {
  console.error(error);
  fail(CANNOT_LOAD, `failed with code ${CANNOT_LOAD}, as it cannot be loaded: ${describe(error)}`, true);
});
