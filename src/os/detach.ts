import { libc } from "./libc.ts";
import { nullDevice } from "./pipes.ts";

/** Leaves the caller's session, so that its Ctrl-C and its hang-up no longer reach this process. */
export function leaveSession(): void {
  libc.setsid();
}

/** Lets go of the caller's descriptors, up to `last`. Their numbers stay taken. */
export function releaseDescriptors(last: number): void {
  for (let fd = 0; fd <= last; fd++) libc.dup2(nullDevice(), fd);
}

function exposedCollector(): (options: object) => void {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--expose-gc");
  const exposed = process.getBuiltinModule("node:vm").runInNewContext("gc");
  // With another set of flags, V8 would refuse the bundle's compiled code.
  setFlagsFromString("--no-expose-gc");
  return exposed;
}

const GROWTH_BYTES = 4 * 1024 * 1024;
let collect: ReturnType<typeof exposedCollector> | undefined;
let shedTo = Infinity;

/** V8 answers steady work, such as a crash loop, by keeping tens of megabytes more for its garbage. */
export function shedIfGrown(): void {
  if (process.memoryUsage.rss() > shedTo + GROWTH_BYTES) shedMemory();
}

/** Returns to the system what start-up used, as a loop then idles for months. */
export function shedMemory(): void {
  collect ??= exposedCollector();
  collect({ type: "major", flavor: "last-resort" });
  try {
    libc.malloc_trim(0n);
  } catch {
    // Only glibc has it.
  }
  shedTo = process.memoryUsage.rss();
}

/** Exits without waiting for Node's other threads. */
export function exitAtOnce(status: number): void {
  libc["_exit"](status);
}
