import { constants, openSync } from "node:fs";
import { PRIVATE_FILE, statOf } from "./files.ts";
import { checked, libc } from "./libc.ts";
import { isLinux } from "./platform.ts";

const F_SETFD = 2;
const F_SETFL = 4;
const FD_CLOEXEC = 1;
const F_SETPIPE_SZ = 1031;
/** O_CLOEXEC and SOCK_CLOEXEC. */
const CLOEXEC = isLinux ? 0x80000 : 0;
const AF_UNIX = 1;
const SOCK_STREAM = 1;

/** On macOS `spawn` closes every descriptor that it was not handed, so there is nothing to do. */
export function closeOnExec(fd: number): void {
  if (isLinux) libc.fcntl(fd, F_SETFD, FD_CLOEXEC);
}

/** False where `fcntl` cannot be called this way. */
export const makeNonBlocking = (fd: number) => isLinux && libc.fcntl(fd, F_SETFL, constants.O_NONBLOCK) === 0;

function pair(name: string, make: (ends: Int32Array) => number): [number, number] {
  const ends = new Int32Array(2);
  checked(make(ends), name);
  return [ends[0]!, ends[1]!];
}

/** `[read, write]`. Hand one end to a child, close it here, and wrap the other in a `net.Socket({ fd })`. */
export const pipe = () => pair("pipe", (ends) => (isLinux ? libc.pipe2(ends, CLOEXEC) : libc.pipe(ends)));

/** Like `pipe`, but both ends read and write. */
export const socketPair = () =>
  pair("socketpair", (ends) => libc.socketpair(AF_UNIX, SOCK_STREAM | CLOEXEC, 0, ends));

export function ensureFifo(path: string): void {
  if (!statOf(path)) checked(libc.mkfifo(path, PRIVATE_FILE), "mkfifo", path);
}

/** Best effort: pipe memory is rationed per user. */
export function resizePipe(fd: number, bytes: number): void {
  if (isLinux) libc.fcntl(fd, F_SETPIPE_SZ, bytes);
}

let nullFd: number | undefined;
export const nullDevice = () => (nullFd ??= openSync("/dev/null", "r+"));
