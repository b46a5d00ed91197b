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

/** Returns to the system what start-up used, as a loop then idles for months. */
export function shedMemory(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  process.getBuiltinModule("node:vm").runInNewContext("gc")({ type: "major", flavor: "last-resort" });
  try {
    libc.malloc_trim(0n);
  } catch {
    // Only glibc has it.
  }
}

/** Exits without waiting for Node's other threads. */
export function exitAtOnce(status: number): void {
  libc["_exit"](status);
}
