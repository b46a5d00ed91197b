// One small interface over SQLite and PostgreSQL. The SQL of this example runs on both as it stands.
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Mistake } from "./words.mjs";

/** @typedef {string | number | null} Value */
/** @typedef {{ query<Row>(sql: string, ...values: Value[]): Promise<Row[]> } & AsyncDisposable} Database */
/**
 * @typedef {object} Feed
 * @property {number} id
 * @property {string} url
 * @property {string | null} title
 * @property {string | null} etag
 * @property {string | null} last_modified
 * @property {string | null} fetched_at The last try, whether or not it worked. Times are ISO text.
 * @property {string | null} error Why it did not.
 */

const VERSION = 1;
const WAIT_MS = 10_000;

/** @param {string} id How this database spells a column that numbers itself. */
const schema = (id) => `
  CREATE TABLE IF NOT EXISTS feeds (
    id ${id}, url TEXT NOT NULL UNIQUE, title TEXT, etag TEXT, last_modified TEXT, fetched_at TEXT, error TEXT);
  CREATE TABLE IF NOT EXISTS items (
    id ${id}, feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE, key TEXT NOT NULL,
    title TEXT, link TEXT, published_at TEXT NOT NULL, UNIQUE (feed_id, key));
  CREATE INDEX IF NOT EXISTS items_by_age ON items (feed_id, published_at);
  -- What was cleaned up. Its feed may still list it, and it must not come back.
  CREATE TABLE IF NOT EXISTS removed_items (
    feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE, key TEXT NOT NULL, PRIMARY KEY (feed_id, key));
  CREATE TABLE IF NOT EXISTS feeds_schema (version INTEGER PRIMARY KEY);
  INSERT INTO feeds_schema VALUES (${VERSION}) ON CONFLICT DO NOTHING;`;

/** @param {string} path @returns {Promise<Database & { create(): Promise<unknown> }>} */
async function openSqlite(path) {
  const { DatabaseSync } = await import("node:sqlite");
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = new DatabaseSync(path, { timeout: WAIT_MS });
  return {
    /** @template Row @param {string} sql @param {Value[]} values */
    query: async (sql, ...values) =>
      /** @type {Row[]} */ (file.prepare(sql.replaceAll("$", "?")).all(...values)),
    create: async () => file.exec(`BEGIN IMMEDIATE; ${schema("INTEGER PRIMARY KEY AUTOINCREMENT")} COMMIT`),
    [Symbol.asyncDispose]: async () => file.close(),
  };
}

/** @param {string} url @returns {ReturnType<typeof openSqlite>} */
async function openPostgres(url) {
  const { Client } = await import("pg");
  const client = new Client({ connectionString: url, connectionTimeoutMillis: WAIT_MS });
  // A lost connection also fails the next query, which is where it is reported.
  client.on("error", () => {});
  await client.connect();
  // Two that create a table at once can both find it missing, so they take turns.
  const takeTurn = "SELECT pg_advisory_xact_lock(hashtext('feeds_schema'));";
  return {
    query: async (sql, ...values) => (await client.query(sql, values)).rows,
    create: () => client.query(takeTurn + schema("SERIAL PRIMARY KEY")),
    [Symbol.asyncDispose]: () => client.end(),
  };
}

/** As feeds.cfg finds it: a relative path starts from that file's folder. */
function open() {
  const { FEEDS_DATABASE, XDG_DATA_HOME } = process.env;
  const place = FEEDS_DATABASE || join(XDG_DATA_HOME || join(homedir(), ".local/share"), "ctl/feeds.db");
  return place.includes("://") ? openPostgres(place) : openSqlite(resolve(import.meta.dirname, "..", place));
}

/** Opens the database, and makes its tables the first time. @returns {Promise<Database>} */
export async function openDatabase() {
  const database = await open();
  try {
    /** @type {{ version: number }[]} */
    const [found] = await database.query("SELECT max(version) AS version FROM feeds_schema").catch(() => []);
    if (!found) await database.create();
    else if (found.version > VERSION)
      throw new Error(`the feeds tables are of a newer format (${found.version})`);
    return database;
  } catch (error) {
    await database[Symbol.asyncDispose]();
    throw error;
  }
}

/** @param {Database} database @param {number} id */
export async function findFeed(database, id) {
  /** @type {Feed[]} */
  const [feed] = await database.query("SELECT * FROM feeds WHERE id = $1", id);
  if (!feed) throw new Mistake(`there is no feed ${id}`);
  return feed;
}
