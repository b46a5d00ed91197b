// What the system says of a process. Reads only, and loads no native code, as `--status` needs it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { ignoring } from "../errors.ts";
import { isLinux } from "./platform.ts";

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  session: number;
  name: string;
  /** Compared only for equality. With the pid and the boot, it names one process for ever. */
  start: string;
  /** Percent of one core, averaged over the process's life, as `ps` gives it. */
  cpu: () => number;
  /** CPU time used so far. `ps` does not give it. */
  cpuMs?: number;
  memory: number;
}

/** A process that may be stored and checked later, without mistaking a reused pid for it. */
export interface ProcessId {
  pid: number;
  start: string;
  boot: string;
}

/** A way to walk processes. Zombies are left out: they run nothing and hold nothing. */
export interface ProcessTable {
  get(pid: number): ProcessInfo | undefined;
  childrenOf(pid: number): number[];
  pids(): number[];
}

const TICKS_PER_SECOND = 100; // USER_HZ, which Linux keeps fixed
const GONE = ["ENOENT", "ESRCH", "EACCES", "EPERM"];

export const readProc = (path: string) => ignoring(GONE, () => readFileSync(`/proc/${path}`, "utf8"));
export const threadsOf = (pid: number) => ignoring(GONE, () => readdirSync(`/proc/${pid}/task`)) ?? [];

/** The fields of a `stat` file from the state on. The name before them may itself hold `) `. */
export const statFields = (stat: string) => stat.slice(stat.lastIndexOf(")") + 2).split(" ");

export const residentBytes = (pid: number) =>
  Number(/^VmRSS:\s*(\d+)/m.exec(readProc(`${pid}/status`) ?? "")?.[1] ?? 0) * 1024;

function readInfo(pid: number): ProcessInfo | undefined {
  const stat = readProc(`${pid}/stat`);
  if (!stat) return undefined;
  const fields = statFields(stat);
  const field = (number: number) => Number(fields[number - 3]); // numbered as in proc(5)
  // A main thread that has ended shows as a zombie while the other threads run on.
  if ((fields[0] === "Z" || fields[0] === "X") && field(20) <= 1) return undefined;
  return {
    pid,
    parent: field(4),
    group: field(5),
    session: field(6),
    name: stat.slice(stat.indexOf("(") + 1, stat.lastIndexOf(")")),
    start: String(field(22)),
    cpu() {
      const age = Number.parseFloat(readProc("uptime") ?? "0") * TICKS_PER_SECOND - field(22);
      return age > 0 ? (100 * (field(14) + field(15))) / age : 0;
    },
    cpuMs: ((field(14) + field(15)) * 1000) / TICKS_PER_SECOND,
    get memory() {
      return residentBytes(pid);
    },
  };
}

const allPids = () => readdirSync("/proc").map(Number).filter(Number.isInteger);

export function tableOf(processes: readonly ProcessInfo[]): ProcessTable {
  const byPid = new Map(processes.map((info) => [info.pid, info]));
  const byParent = Map.groupBy(processes, (info) => info.parent);
  return {
    get: (pid) => byPid.get(pid),
    childrenOf: (pid) => byParent.get(pid)?.map((info) => info.pid) ?? [],
    pids: () => [...byPid.keys()],
  };
}

/** Reads only the processes asked about, so its cost does not grow with the machine's. */
const liveTable: ProcessTable = {
  get: readInfo,
  childrenOf: (pid) =>
    // This process spawns from its main thread alone, and orphans come to that thread too.
    (pid === process.pid ? [pid] : threadsOf(pid)).flatMap(
      (thread) => readProc(`${pid}/task/${thread}/children`)?.match(/\d+/g)?.map(Number) ?? [],
    ),
  pids: allPids,
};

let listsChildren: boolean | undefined;

export async function processTable(): Promise<ProcessTable> {
  if (!isLinux) return (await import("./ps.ts")).psTable();
  listsChildren ??= existsSync("/proc/thread-self/children");
  return listsChildren ? liveTable : tableOf(allPids().flatMap((pid) => readInfo(pid) ?? []));
}

function ask(program: string, ...args: string[]): string {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const env = { ...process.env, LC_ALL: "C" };
  return spawnSync(program, args, { encoding: "utf8", env }).stdout.trim();
}

let boot: string | undefined;
export const bootId = () =>
  (boot ??= isLinux
    ? (readProc("sys/kernel/random/boot_id") ?? "").trim()
    : ask("sysctl", "-n", "kern.bootsessionuuid"));

export function identify(pid: number): ProcessId | undefined {
  const start = isLinux
    ? readInfo(pid)?.start
    : String(Date.parse(ask("ps", "-o", "lstart=", "-p", `${pid}`)) || "");
  return start ? { pid, start, boot: bootId() } : undefined;
}

export const isAlive = (id: ProcessId | null | undefined): id is ProcessId =>
  !!id && id.boot === bootId() && identify(id.pid)?.start === id.start;

/** One variable of the environment that a process started with, if it can still be read. */
export function variableOf(pid: number, name: string): string | undefined {
  const entries = readProc(`${pid}/environ`)?.split("\0");
  return entries?.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
}

/** Signals a process, or a group if `pid` is negative. One that is gone or out of reach is passed over. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  ignoring(GONE, () => process.kill(pid, signal));
}
