// posix_spawn, at over twice the rate of child_process. Most code wants run/child.ts, which is built on this.
import { constants, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { errorCode } from "../errors.ts";
import { addressOf, libc, systemError } from "./libc.ts";
import { closeOnExec } from "./pipes.ts";
import { isLinux } from "./platform.ts";
import { type Ending, watchChild } from "./reaper.ts";

export type Env = Readonly<Record<string, string | undefined>>;

export interface SpawnOptions {
  argv: readonly string[];
  /** The program, if it is not `argv[0]`. */
  program?: string;
  cwd: string;
  /** Encoded once for each object, so share one between children and never change it. */
  env: Env;
  /** Laid over `env`, for what differs from child to child. */
  vars?: Env;
  /** The child's descriptors 0, 1, 2 and so on. */
  fds: readonly number[];
  /** What it becomes the leader of, if anything. */
  leads?: "session" | "group" | undefined;
}

const ENOENT = 2;
const EACCES = 13;
const EINVAL = 22;
const RESET_SIGNALS = 0x04 | 0x08; // POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK
const SETPGROUP = 0x02;
const SETSID = isLinux ? 0x80 : 0x400;
const CLOEXEC_DEFAULT = isLinux ? 0 : 0x4000;
const OPAQUE_STRUCT_BYTES = 512; // more than any libc's attributes, actions or signal set
export const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

function attributes(flags: number): Buffer {
  const struct = Buffer.alloc(OPAQUE_STRUCT_BYTES);
  libc.posix_spawnattr_init(struct);
  // Node ignores SIGPIPE and SIGXFSZ, and an ignored signal stays ignored across exec.
  libc.posix_spawnattr_setsigdefault(struct, Buffer.alloc(OPAQUE_STRUCT_BYTES, 0xff));
  libc.posix_spawnattr_setsigmask(struct, Buffer.alloc(OPAQUE_STRUCT_BYTES));
  libc.posix_spawnattr_setflags(struct, RESET_SIGNALS | CLOEXEC_DEFAULT | flags);
  return struct;
}

function prepare() {
  // Node hides only the low descriptors that it inherits from its children.
  for (const fd of readdirSync("/dev/fd").map(Number)) if (fd > 2) closeOnExec(fd);
  return { nothing: attributes(0), group: attributes(SETPGROUP), session: attributes(SETSID) };
}

let prepared: ReturnType<typeof prepare> | undefined;
const actions = Buffer.alloc(OPAQUE_STRUCT_BYTES);
const pidOut = new Int32Array(1);

/** C strings in one block, and their addresses with a null at the end. Those hold only while `block` is referenced. */
function encode(texts: readonly string[]) {
  if (texts.some((text) => text.includes("\0"))) throw systemError(EINVAL, "pass a NUL byte");
  const block = Buffer.from(`${texts.join("\0")}\0`);
  const base = addressOf(block);
  let offset = 0;
  const addresses = new BigUint64Array(texts.length + 1);
  for (let index = 0; index < texts.length; index++) {
    addresses[index] = base + BigInt(offset);
    offset = block.indexOf(0, offset) + 1;
  }
  return { block, addresses };
}

function encodeEnv(env: Env) {
  const names = Object.keys(env).filter((name) => env[name] !== undefined);
  const { block, addresses } = encode(names.map((name) => `${name}=${env[name]}`));
  return { block, addresses, places: new Map(names.map((name, index) => [name, index])) };
}

const encodedEnvs = new WeakMap<Env, ReturnType<typeof encodeEnv>>();
/** Keeps the blocks of the call in progress from the garbage collector. */
const pinned: Buffer[] = [];

function overlay(
  shared: ReturnType<typeof encodeEnv>,
  own: ReturnType<typeof encodeEnv>,
  vars: Env,
): BigUint64Array {
  const merged = new BigUint64Array(shared.places.size + own.addresses.length);
  merged.set(shared.addresses);
  merged.set(own.addresses, shared.places.size);
  const replaced = Object.keys(vars).flatMap((name) => shared.places.get(name) ?? []);
  for (const place of replaced.toSorted((a, b) => b - a)) merged.copyWithin(place, place + 1);
  return merged;
}

/** Searches the child's PATH, where posix_spawnp would search ctl's. */
export function findProgram(name: string, path = DEFAULT_PATH, cwd = "/"): string | undefined {
  if (name.includes("/")) return name;
  for (const folder of path.split(":")) {
    const file = folder.startsWith("/") ? `${folder}/${name}` : resolve(cwd, folder, name);
    // Only a folder has an entry named `.`.
    if (libc.access(file, constants.X_OK) === 0 && libc.access(`${file}/.`, constants.F_OK) !== 0)
      return file;
  }
  return undefined;
}

function spawnExactly({ argv, program = argv[0]!, cwd, env, vars = {}, fds, leads }: SpawnOptions) {
  prepared ??= prepare();
  const args = encode(argv);
  const shared = encodedEnvs.getOrInsertComputed(env, encodeEnv);
  const own = encodeEnv(vars);
  const file = findProgram(program, vars.PATH ?? env.PATH, cwd);
  if (!file) throw systemError(ENOENT, "run", program);

  pinned.splice(0, pinned.length, args.block, shared.block, own.block);
  libc.posix_spawn_file_actions_init(actions);
  fds.forEach((fd, target) => libc.posix_spawn_file_actions_adddup2(actions, fd, target));
  libc.posix_spawn_file_actions_addchdir_np(actions, cwd);
  const errno = libc.posix_spawn(
    pidOut,
    file,
    actions,
    prepared[leads ?? "nothing"],
    args.addresses,
    overlay(shared, own, vars),
  );
  libc.posix_spawn_file_actions_destroy(actions);
  if (errno === 0) return pidOut[0]!;
  const folderIsAtFault = [ENOENT, EACCES].includes(errno) && libc.access(cwd, constants.X_OK) !== 0;
  throw folderIsAtFault ? systemError(errno, "enter", cwd) : systemError(errno, "run", program);
}

/** Starts a process, or throws a system error that says why not. */
export function spawn(options: SpawnOptions): { pid: number; ended: Promise<Ending> } {
  return watchChild(() => {
    try {
      return spawnExactly(options);
    } catch (error) {
      if (errorCode(error) !== "ENOEXEC") throw error;
      // A script with no shebang: shells run it with sh.
      const script = findProgram(options.argv[0]!, options.env.PATH, options.cwd)!;
      return spawnExactly({ ...options, argv: ["/bin/sh", script, ...options.argv.slice(1)] });
    }
  });
}
