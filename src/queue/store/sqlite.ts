import { closeSync, fdatasync, type FSWatcher, openSync, watch } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync, StatementSync } from "node:sqlite";
import { ignoring, Problem, reasonOf } from "../../errors.ts";
import { isSameFile, makePrivateFolder, PRIVATE_FILE, realPath, statOf } from "../../os/files.ts";
import { elapsed, sleep } from "../../os/wait.ts";
import type { Database, Dialect, Parameter, Query } from "./database.ts";

const BUSY_TIMEOUT_MS = 60_000;
const LONGEST_BUSY_PAUSE_MS = 8;
const SQLITE_BUSY = 5;
const SQLITE_PROTOCOL = 15;

const FIXES: Record<number, string> = {
  [SQLITE_BUSY]: "End the program that holds a transaction open on it",
  10: "Check that its disk has room and is sound",
  13: "Free some space, then try again",
  26: "Name a SQLite file, or one that does not exist yet",
};

const DIALECT: Dialect = {
  // It is also a column's default, so it keeps to what the SQLite of any other program understands.
  now: "CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)",
  oneOf: (parameter) => `IN (SELECT value FROM json_each(${parameter}))`,
  among: (select) => `IN (${select})`,
  byIndex: (name) => `INDEXED BY ${name}`,
  elementsOf: (parameter) => `json_each(${parameter})`,
  skipLocked: "",
  // There is only ever one writer.
  exclude: "SELECT 1",
  tables: "SELECT lower(name) AS name FROM sqlite_master WHERE type IN ('table', 'view')",
  migrations: async () => (await import("./sqlite-migrations.ts")).migrations(DIALECT.now),
};

const codeOf = (error: unknown) => ((error as { errcode?: number }).errcode ?? 0) & 0xff;

function problemOf(path: string, error: unknown): Problem {
  if (error instanceof Problem) return error;
  const fix = FIXES[codeOf(error)] ?? "Check the file, its folder and their permissions";
  return new Problem(path, `cannot use the queue: ${reasonOf(error)}`, fix);
}

export class Sqlite implements Database {
  readonly name: string;
  readonly shared = false;
  readonly sql = DIALECT;
  readonly #connection: DatabaseSync;
  readonly #opened: { ino: number; dev: number };
  readonly #statements = new Map<string, StatementSync>();
  /** The one connection serves one caller at a time. */
  #turn: Promise<unknown> = Promise.resolve();
  #isWal = false;
  /** SQLite holds no lock on this file, so a second descriptor does no harm. */
  #wal: number | undefined;
  #syncs: Promise<void> = Promise.resolve();
  #watcher: FSWatcher | undefined;

  constructor(path: string) {
    try {
      if (!statOf(path)) {
        makePrivateFolder(dirname(path));
        ignoring(["EEXIST"], () => closeSync(openSync(path, "wx", PRIVATE_FILE)));
      }
      this.name = realPath(path);
      this.#connection = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path);
      this.#opened = statOf(path)!;
    } catch (error) {
      throw problemOf(path, error);
    }
  }

  #all(sql: string, parameters: Parameter[] = []) {
    const statement = this.#statements.getOrInsertComputed(sql, () =>
      this.#connection.prepare(sql.replace(/\$(?=\d)/g, "?")),
    );
    return statement.all(
      ...parameters.map((value) => (value && typeof value === "object" ? JSON.stringify(value) : value)),
    );
  }

  /** SQLite's own wait would block the process, and lets a busy writer starve the others. */
  async #whenFree<T>(action: () => T): Promise<T> {
    const deadline = elapsed() + BUSY_TIMEOUT_MS;
    for (;;) {
      try {
        return action();
      } catch (error) {
        if (![SQLITE_BUSY, SQLITE_PROTOCOL].includes(codeOf(error)) || elapsed() > deadline) throw error;
      }
      await sleep(Math.random() * Math.min(LONGEST_BUSY_PAUSE_MS, elapsed() - deadline + BUSY_TIMEOUT_MS));
    }
  }

  #inTurn<T>(action: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(action).catch((error) => {
      throw problemOf(this.name, error);
    });
    this.#turn = result.catch(() => {});
    return result;
  }

  readonly read = ((sql, ...parameters) =>
    this.#inTurn(() => this.#whenFree(() => this.#all(sql, parameters)))) as Query;

  readonly #query = (async (sql, ...parameters) => this.#all(sql, parameters)) as Query;

  readonly transaction: Database["transaction"] = async (work, whileSyncing) => {
    const { result, synced } = await this.#inTurn(async () => {
      await this.#whenFree(() => this.#all("BEGIN IMMEDIATE"));
      try {
        const made = await work(this.#query, async (sql) => this.#connection.exec(sql));
        this.#all("COMMIT");
        return { result: made, synced: this.#sync() };
      } finally {
        if (this.#connection.isTransaction) this.#all("ROLLBACK");
      }
    });
    whileSyncing?.(result);
    await synced;
    return result;
  };

  async #sync(): Promise<void> {
    if (!this.#isWal) return;
    const syncing = Promise.withResolvers<Error | null>();
    this.#syncs = Promise.all([this.#syncs, syncing.promise]).then(() => {});
    Promise.try(() => fdatasync((this.#wal ??= openSync(`${this.name}-wal`, "r+")), syncing.resolve)).catch(
      syncing.resolve,
    );
    const error = await syncing.promise;
    if (error) throw problemOf(this.name, error);
  }

  /**
   * NORMAL differs from FULL only in not syncing the write-ahead log at a commit, which `transaction` does.
   * It does so on another thread, with the lock released, and with fdatasync, which costs less than SQLite's fsync.
   */
  adopt(): Promise<void> {
    return this.#inTurn(async () => {
      const [mode] = await this.#whenFree(() => this.#all("PRAGMA journal_mode = WAL"));
      this.#isWal = mode?.journal_mode === "wal";
      this.#connection.exec(
        `PRAGMA synchronous = ${this.#isWal ? "NORMAL" : "FULL"}; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY`,
      );
    });
  }

  /** A file of its own, as closing any other descriptor of the database would drop SQLite's locks. */
  #touchBell(): string {
    const bell = `${this.name}-bell`;
    closeSync(openSync(bell, "w", statOf(this.name)?.mode));
    return bell;
  }

  async ring(): Promise<void> {
    try {
      this.#touchBell();
    } catch {
      // The work is stored, and the next poll finds it.
    }
  }

  listen(onRing: () => void): void {
    try {
      this.#watcher = watch(this.#touchBell(), onRing).on("error", onRing);
    } catch {
      // The user's allowance of watches is used up, which leaves the poll.
    }
  }

  isCurrent(): boolean {
    return isSameFile(this.#opened, statOf(this.name));
  }

  close(): Promise<void> {
    this.#watcher?.close();
    return this.#inTurn(async () => {
      await this.#syncs;
      if (this.#wal !== undefined) closeSync(this.#wal);
      this.#wal = undefined;
      this.#connection[Symbol.dispose]();
    });
  }
}
