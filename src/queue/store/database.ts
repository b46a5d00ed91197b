// All that the queue needs of SQLite or PostgreSQL. The statements in this folder are written once, for both.

/** An array is for `Dialect.oneOf`. */
export type Parameter = string | number | null | readonly (string | number)[];

/** Runs one statement, whose parameters are `$1`, `$2` and so on. Whole numbers come back as numbers. */
export type Query = <Row>(sql: string, ...parameters: Parameter[]) => Promise<Row[]>;

export interface Dialect {
  /** The database's own clock, in epoch milliseconds. */
  now: string;
  /** Follows a column: it is among the ids, or the texts, of an array parameter. */
  oneOf(parameter: string, of?: "bigint" | "text"): string;
  /** Follows a column: it is among the rows of a SELECT, which is run just once. */
  among(select: string): string;
  /** Follows a table: read it by this index, for a planner that takes orders. */
  byIndex(name: string): string;
  /** A table whose column `value` holds each element of a parameter that is a JSON array. */
  elementsOf(parameter: string): string;
  /** Ends a SELECT: lock its rows, and pass over those that another has locked. */
  skipLocked: string;
  /** Until the transaction ends, keeps out any other that runs this. */
  exclude: string;
  /** Gives the `name` of each table that is there. */
  tables: string;
  /** The scripts that make format 1, 2 and so on. */
  migrations: () => Promise<readonly string[]>;
}

/** Every failure is thrown as a `Problem` that holds no password. */
export interface Database {
  /** For messages. */
  readonly name: string;
  /** True for a server, which other machines and people can read. */
  readonly shared: boolean;
  readonly sql: Dialect;
  /** For a statement that changes nothing. */
  read: Query;
  /**
   * Resolves once the changes would survive a power cut. `whileSyncing` is called sooner:
   * as soon as this process's death could no longer undo them, though the database's still could.
   */
  transaction<T>(
    work: (query: Query, script: (sql: string) => Promise<void>) => Promise<T>,
    whileSyncing?: (result: T) => unknown,
  ): Promise<T>;
  /** Called once the database is known to hold no stranger's `jobs`, and may be changed. */
  adopt(): Promise<void>;
  /** Wakes every listener, in any process. Best effort: workers also poll. */
  ring(): Promise<void>;
  /** `onRing` is also called whenever a ring may have been missed. It ends at `close`. */
  listen(onRing: () => void): void;
  /** False once the file that was opened has been deleted or replaced. */
  isCurrent(): boolean;
  close(): Promise<void>;
}

/** A database that holds the queue's tables. */
export interface Store extends Database, AsyncDisposable {
  /** This machine's folder for what is kept outside the database: logs and environments. */
  readonly folder: string;
}
