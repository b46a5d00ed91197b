// Finding the `.job` files.
import { type Dirent, readdirSync, type Stats, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Config } from "../config/config.ts";
import { errorCode, Problem, reasonOf } from "../errors.ts";
import { statOf } from "../os/files.ts";
import type { Env } from "../os/spawn.ts";
import { matchesIn } from "./machine.ts";

const SUFFIX = ".job";
const MAX_FOUND = 100_000;

export interface Job {
  /** Its path below its folder, less `.job`. Where two would share one, the later has its whole path. */
  name: string;
  /** Spelt as its folder was. This is what bash is given. */
  path: string;
  /** The same, made absolute. */
  file: string;
}

export interface Root {
  path: string;
  recursive: boolean;
}

export interface Found {
  /** In the order of the roots, and sorted within each. */
  jobs: Job[];
  /** What could not be searched. */
  problems: string[];
  /** The roots that do not exist. */
  missing: string[];
}

export const jobAt = (path: string): Job => ({ name: basename(path, SUFFIX), path, file: resolve(path) });

/** This machine's folders below `base`. Above the pattern's last part, any other subfolder is another machine's. */
export const machineRoots = (base: string, pattern: string, env: Env): Root[] =>
  matchesIn(base, pattern, env).flatMap(({ path, isFolder, isLast }) =>
    isFolder ? { path, recursive: isLast } : [],
  );

export const rootsOf = ({ dirs, on_machine: pattern, env }: Config<"jobs">): Root[] =>
  dirs.flatMap((path) =>
    pattern && statOf(path)?.isDirectory() ? machineRoots(path, pattern, env) : { path, recursive: true },
  );

class Search implements Found {
  readonly jobs: Job[] = [];
  readonly problems: string[] = [];
  readonly missing: string[] = [];
  readonly #names = new Set<string>();
  readonly #files = new Set<string>();
  /** Each folder seen, by its inode, and whether the search is still inside it. */
  readonly #folders = new Map<string, boolean>();

  #root({ path, recursive }: Root): void {
    try {
      const stats = statOf(path);
      if (!stats) this.missing.push(path);
      else if (stats.isDirectory()) this.#folder(path, stats, "", recursive);
      else if (stats.isFile() && path.endsWith(SUFFIX)) this.#add(jobAt(path));
    } catch (error) {
      this.#failed(path, error);
    }
  }

  #failed(path: string, error: unknown): void {
    const problem =
      errorCode(error) === "ELOOP"
        ? new Problem(path, "this symlink is part of a cycle", "Remove it")
        : new Problem(path, `cannot read it: ${reasonOf(error)}`, "Check the path and its permissions");
    this.problems.push(problem.message);
  }

  #add(job: Job): void {
    if (this.#files.has(job.file)) return;
    if (this.#names.has(job.name)) job.name = job.file.slice(0, -SUFFIX.length);
    this.#names.add(job.name);
    this.#files.add(job.file);
    this.jobs.push(job);
  }

  get #isFull(): boolean {
    return this.jobs.length + this.#folders.size >= MAX_FOUND;
  }

  #folder(path: string, { dev, ino }: Stats, prefix: string, recursive: boolean): void {
    const identity = `${dev}:${ino}`;
    if (this.#folders.get(identity))
      this.problems.push(new Problem(path, "this symlink makes a cycle", "Remove it").message);
    if (this.#folders.has(identity)) return;
    const entries = readdirSync(path, { withFileTypes: true });
    const [spelt, absolute] = [path, resolve(path)].map((each) => each.replace(/\/?$/, "/"));
    this.#folders.set(identity, true);
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (this.#isFull) break;
      const job = { name: prefix + entry.name, path: spelt + entry.name, file: absolute + entry.name };
      try {
        this.#entry(entry, job, recursive);
      } catch (error) {
        // A dangling link matters only if it was meant to be a job.
        if (errorCode(error) !== "ENOENT" || entry.name.endsWith(SUFFIX)) this.#failed(job.path, error);
      }
    }
    this.#folders.set(identity, false);
  }

  #entry(entry: Dirent, { name, path, file }: Job, recursive: boolean): void {
    const isNamedSo = name.endsWith(SUFFIX);
    if (!isNamedSo && !recursive) return;
    const stats = entry.isFile() ? undefined : statSync(path);
    if (stats?.isDirectory() && recursive) this.#folder(path, stats, `${name}/`, true);
    else if (isNamedSo && (stats ?? entry).isFile())
      this.#add({ name: name.slice(0, -SUFFIX.length) || name, path, file });
  }

  all(roots: readonly Root[]): Found {
    for (const root of roots) {
      this.#root(root);
      if (!this.#isFull) continue;
      const wrong = `the search stopped at its limit of ${MAX_FOUND} jobs and folders`;
      this.problems.push(new Problem(root.path, wrong, "Name a folder that holds less").message);
      break;
    }
    return this;
  }
}

export const discover = (roots: readonly Root[]): Found => new Search().all(roots);
