// The only file that touches node:ffi, which is experimental.
import type { FunctionDefinitions } from "node:ffi";
import { isLinux, withoutWarnings } from "./platform.ts";

const ffi = withoutWarnings(() => process.getBuiltinModule("node:ffi"));
const library = new ffi.DynamicLibrary(null);

const int = <const T extends readonly ("int32" | "uint64" | "pointer" | "string")[]>(...types: T) =>
  ({ arguments: types, return: "int32" }) as const;

const SIGNATURES = {
  _exit: int("int32"),
  access: int("string", "int32"),
  dup2: int("int32", "int32"),
  fcntl: int("int32", "int32", "int32"),
  flock: int("int32", "int32"),
  malloc_trim: int("uint64"),
  mkfifo: int("string", "int32"),
  pipe: int("pointer"),
  pipe2: int("pointer", "int32"),
  posix_spawn: int("pointer", "string", "pointer", "pointer", "pointer", "pointer"),
  posix_spawn_file_actions_addchdir_np: int("pointer", "string"),
  posix_spawn_file_actions_adddup2: int("pointer", "int32", "int32"),
  posix_spawn_file_actions_destroy: int("pointer"),
  posix_spawn_file_actions_init: int("pointer"),
  posix_spawnattr_init: int("pointer"),
  posix_spawnattr_setflags: int("pointer", "int32"),
  posix_spawnattr_setsigdefault: int("pointer", "pointer"),
  posix_spawnattr_setsigmask: int("pointer", "pointer"),
  prctl: int("int32", "uint64", "uint64", "uint64", "uint64"),
  setsid: int(),
  socketpair: int("int32", "int32", "int32", "pointer"),
  waitpid: int("int32", "pointer", "int32"),
} satisfies FunctionDefinitions;

type Libc = ReturnType<typeof ffi.dlopen<typeof SIGNATURES>>["functions"];
const bound: Record<string, unknown> = {};

/** Each function is bound at its first use, so one that a platform lacks matters only if it is called. */
export const libc = new Proxy(bound, {
  get: (_, name: keyof Libc) => (bound[name] ??= library.getFunction(name, SIGNATURES[name])),
}) as Libc;

export const addressOf = ffi.getRawPointer;

const errnoAddress = library.getFunction(isLinux ? "__errno_location" : "__error", { return: "pointer" })();
const lastErrno = () => ffi.getInt32(errnoAddress);

/** An error shaped like those of node:fs. */
export function systemError(errno: number, syscall: string, path?: string): NodeJS.ErrnoException {
  const { getSystemErrorMessage, getSystemErrorName } = process.getBuiltinModule("node:util");
  const code = getSystemErrorName(-errno);
  const error = new Error(`${code}: ${getSystemErrorMessage(-errno)}, ${syscall}`);
  return Object.assign(error, { code, syscall, path });
}

/** Throws if a libc call returned -1. */
export function checked(result: number, syscall: string, path?: string): number {
  if (result === -1) throw systemError(lastErrno(), syscall, path);
  return result;
}
