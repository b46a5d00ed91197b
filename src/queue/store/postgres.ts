import {
  Client,
  type ClientBase,
  type ClientConfig,
  escapeIdentifier,
  Pool,
  type PoolClient,
  types,
} from "pg";
import { HIDDEN } from "../../config/secrets.ts";
import { errorCode, Problem, reasonOf } from "../../errors.ts";
import { sleep } from "../../os/wait.ts";
import type { Database, Dialect, Query } from "./database.ts";
import { CHANNEL, migrations } from "./postgres-migrations.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 60_000;
const RELISTEN_MS = 500;
const DEADLOCK = "40P01";

// A queue's statistics are always out of date, so the planner is held to the indexes that were made for it.
// A frozen client must not keep its locks, and a commit must be durable whatever the server's default.
const SESSION = `
  SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET jit = off;
  SET plan_cache_mode = force_generic_plan;
  SET default_transaction_isolation = 'read committed';
  SET idle_in_transaction_session_timeout = '15s';
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

const DIALECT: Dialect = {
  now: "(date_part('epoch', statement_timestamp()) * 1000)::bigint",
  oneOf: (parameter, of = "bigint") => `= ANY (${parameter}::${of}[])`,
  among: (select) => `= ANY (ARRAY(${select}))`,
  byIndex: () => "",
  elementsOf: (parameter) => `jsonb_array_elements(${parameter}::jsonb)`,
  skipLocked: "FOR UPDATE SKIP LOCKED",
  exclude: "SELECT pg_advisory_xact_lock(hashtext('ctl'), hashtext(current_setting('search_path')))",
  tables: `SELECT relname AS name FROM pg_class WHERE relname IN ('jobs', 'ctl_queue')
           AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())`,
  migrations: async () => migrations(DIALECT.now),
};

const WHOLE_NUMBERS = new Set<number>([types.builtins.INT8, types.builtins.NUMERIC]);

/** Naming a statement has each connection plan it only once. */
const statementNames = new Map<string, string>();

const queryOn = (client: ClientBase) =>
  (async (text, ...values) => {
    const name = statementNames.getOrInsertComputed(text, () => `ctl${statementNames.size}`);
    return (await client.query({ name, text, values })).rows;
  }) as Query;

export class Postgres implements Database {
  readonly name: string;
  readonly shared = true;
  readonly sql = DIALECT;
  readonly #settings: ClientConfig;
  readonly #pool: Pool;
  readonly #password: string;
  readonly #closing = new AbortController();
  #schema: string | null;
  #listener: Client | undefined;

  constructor(text: string) {
    const url = new URL(text);
    this.name = `${url.protocol}//${url.username && `${url.username}@`}${url.host}${url.pathname}`;
    this.#password = url.searchParams.get("password") ?? url.password;
    this.#schema = url.searchParams.get("schema");
    this.#settings = {
      connectionString: text,
      fallback_application_name: "ctl",
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
      pipeline: true,
      types: {
        getTypeParser: (type: number) => (WHOLE_NUMBERS.has(type) ? Number : types.getTypeParser(type)),
      },
    };
    const onConnect = (client: ClientBase) => this.#prepare(client);
    this.#pool = new Pool({ ...this.#settings, max: 4, allowExitOnIdle: true, onConnect });
    // An idle connection that breaks is dropped, and the next call makes another.
    this.#pool.on("error", () => {});
  }

  async #prepare(client: ClientBase): Promise<void> {
    client.on("error", () => {});
    this.#schema ??= (await client.query("SELECT current_schema() AS name")).rows[0].name ?? "public";
    await client.query(`SET search_path = ${escapeIdentifier(this.#schema!)}; ${SESSION}`);
  }

  #problemOf(error: unknown): Problem {
    if (error instanceof Problem) return error;
    const reason = reasonOf(error instanceof AggregateError ? error.errors[0] : error);
    // A password as short as `ctl` or `postgres` is also the name of the user, which hiding would give away.
    const isSecret = this.#password && !this.name.includes(this.#password);
    return new Problem(
      this.name,
      `cannot use the queue: ${isSecret ? reason.replaceAll(this.#password, HIDDEN) : reason}`,
      "Check the server, and `database` in the cfg",
    );
  }

  async #withClient<T>(use: (client: PoolClient) => Promise<T>): Promise<T> {
    let client: PoolClient | undefined;
    try {
      client = await this.#pool.connect();
      const result = await use(client);
      client.release();
      return result;
    } catch (error) {
      // Closing the connection also rolls back.
      client?.release(true);
      if (errorCode(error) === DEADLOCK) return this.#withClient(use);
      throw this.#problemOf(error);
    }
  }

  readonly read: Query = (sql, ...parameters) =>
    this.#withClient((client) => queryOn(client)(sql, ...parameters));

  readonly transaction: Database["transaction"] = (work, whileSyncing) =>
    this.#withClient(async (client) => {
      const script = async (sql: string) => void (await client.query(sql));
      // The first statement follows BEGIN down the wire without waiting for its answer.
      const [, result] = await Promise.all([script("BEGIN"), work(queryOn(client), script)]);
      await Promise.all([script("COMMIT"), Promise.try(() => whileSyncing?.(result))]);
      return result;
    });

  async adopt(): Promise<void> {
    const exists = "SELECT 1 FROM pg_namespace WHERE nspname = $1";
    if ((await this.read(exists, this.#schema)).length > 0) return;
    await this.transaction(async (query, script) => {
      await query(DIALECT.exclude);
      await script(`CREATE SCHEMA IF NOT EXISTS ${escapeIdentifier(this.#schema!)}`);
    });
  }

  async ring(): Promise<void> {
    await this.read("SELECT pg_notify($1, $2)", CHANNEL, this.#schema).catch(() => {});
  }

  async listen(onRing: () => void): Promise<void> {
    while (!this.#closing.signal.aborted) {
      const client = (this.#listener = new Client(this.#settings));
      const broken = new Promise<unknown>((resolve) =>
        client.on("error", resolve).on("end", () => resolve(null)),
      );
      client.on("notification", ({ payload }) => payload === this.#schema && onRing());
      try {
        await client.connect();
        await client.query(`LISTEN ${CHANNEL}`);
        onRing();
        await broken;
      } catch {
        // Whoever listens also queries, and reports an outage from there.
      }
      client.end().catch(() => {});
      await sleep(RELISTEN_MS, this.#closing.signal);
    }
  }

  isCurrent(): boolean {
    return true;
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort();
    this.#listener?.end().catch(() => {});
    await this.#pool.end();
  }
}
