// What on_machine calls this machine, and which folders are meant for it.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ignoring } from "../errors.ts";
import { statOf } from "../os/files.ts";
import { type Env, findProgram } from "../os/spawn.ts";

export const FOLDER_PATTERN = "%o/%d/%h";

const os = () => process.getBuiltinModule("node:os");

const SYSTEMS: [RegExp, string][] = [
  [/^Darwin$/, "mac"],
  [/^Linux$|^GNU/, "linux"],
  [/BSD$|^DragonFly$|^Bitrig$/, "bsd"],
  [/^(CYGWIN|MSYS|MINGW)/, "windows"],
  [/^SunOS$/, "solaris"],
];
const GO_NAMES: Record<string, string> = { x64: "amd64", ia32: "386", win32: "windows", sunos: "solaris" };
const goName = (name: string) => GO_NAMES[name] ?? name;

const isTermux = () =>
  findProgram("termux-setup-storage", process.env.PATH) !== undefined &&
  ["/system/app", "/system/priv-app"].every((path) => statOf(path)?.isDirectory());

function system(): string {
  if (/microsoft/i.test(os().release())) return "windows";
  const name = SYSTEMS.find(([kernel]) => kernel.test(os().type()))?.[1] ?? goName(process.platform);
  return name === "linux" && isTermux() ? "android" : name;
}

function findDistribution(): string {
  if (isTermux()) return "termux";
  if (system() === "windows") return "wsl";
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stdout } = spawnSync("lsb_release", ["-si"], { encoding: "utf8", timeout: 10_000 });
  return (status === 0 && stdout.trim().toLowerCase()) || os().release() || "unknown";
}

const known: { system?: string; distribution?: string } = {};

const LETTERS: Record<string, (env: Env) => string> = {
  o: () => (known.system ??= system()),
  d: () => (known.distribution ??= findDistribution()),
  h: (env) => env.ON_MACHINE_HOSTNAME?.trim() || os().hostname() || "unknown",
  a: () => goName(process.arch),
  O: () => goName(process.platform),
};

export const expandPattern = (pattern: string, env: Env) =>
  pattern.replace(/%([odhaO])/g, (_, letter: string) => LETTERS[letter]!(env));

const EXTENSION = /\.[^./]*$/;
const UNREACHABLE = ["ENOENT", "ENOTDIR", "ELOOP"];

const inByteOrder = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));

export interface Match {
  path: string;
  isFolder: boolean;
  /** It answers to the pattern's last part, so all that it holds is this machine's. */
  isLast: boolean;
}

/** The files and folders below `base` that are meant for this machine, each parent before its children. */
export function matchesIn(base: string, pattern: string, env: Env): Match[] {
  const extension = EXTENSION.exec(pattern)?.[0];
  const wanted = pattern
    .replace(EXTENSION, "")
    .split("/")
    .map((part) => expandPattern(part, env));
  const found = new Map<string, Match>();

  function visit(path: string, depth: number, descend: boolean): void {
    const stats = !found.has(path) && ignoring(UNREACHABLE, () => statOf(path));
    if (!stats) return;
    const match = { path, isFolder: stats.isDirectory(), isLast: depth === wanted.length - 1 };
    found.set(path, match);
    if (descend && match.isFolder && !match.isLast) search(path, depth + 1);
  }

  function search(folder: string, depth: number): void {
    for (const name of readdirSync(folder).toSorted(inByteOrder)) {
      const word = [name, name.replace(EXTENSION, "")].find(
        (each) => each === wanted[depth] || each === "all",
      );
      if (!word) continue;
      visit(join(folder, word), depth, true);
      if (extension) visit(join(folder, word + extension), depth, false);
    }
  }

  search(base, 0);
  return [...found.values()];
}
