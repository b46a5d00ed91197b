#!/usr/bin/env node
// The feed reader's commands. They only add jobs and read: the work is done in handlers/.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openQueue } from "ctl";
import { findFeed, openDatabase } from "./lib/database.mjs";
import { wholeNumber } from "./lib/numbers.mjs";
import { Mistake, reasonOf } from "./lib/words.mjs";

/** @import { Queue } from "ctl" */
/** @import { Database, Feed } from "./lib/database.mjs" */
/** @typedef {{ queue: Queue, database: Database, word?: string, options: Record<string, unknown> }} Call */

const USAGE = `Usage: feeds.mjs COMMAND
  add URL                                  subscribe to a feed, and fetch it
  list                                     the feeds, with their counts and last errors
  items [FEED_ID] [--limit N]              the newest items
  refresh [FEED_ID] [--stale]              fetch again; --stale: only those not fetched for 15 minutes
  cleanup [FEED_ID] [--days N] [--count N] remove old items

With JOBS_ENABLED=0 the work is done at once. Otherwise it is queued for the worker, feeds.cfg.`;

const STALE_MS = 15 * 60 * 1000;
const ITEMS_SHOWN = 20;

/** The key makes a second fetch of a feed add nothing while one is pending. @param {Queue} queue @param {Feed[]} feeds */
async function fetchAll(queue, feeds) {
  for (const { id } of feeds) {
    try {
      const job = await queue.push("fetch_feed", { feed_id: id }, { key: `fetch_feed:${id}` });
      if (job) console.log(`feed ${id}: queued as job ${job}`);
    } catch (error) {
      console.error(reasonOf(error));
      process.exitCode = 1;
    }
  }
}

/** @param {Call} call */
async function add({ queue, database, word = "" }) {
  const url = URL.parse(word.trim());
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Mistake("give the feed's http:// or https:// address");
  if (url.username || url.password) throw new Mistake("an address cannot hold a user or a password");
  url.hash = "";
  const sql = "INSERT INTO feeds (url) SELECT $1 WHERE NOT EXISTS (SELECT 1 FROM feeds WHERE url = $1)";
  const added = await database.query(`${sql} ON CONFLICT DO NOTHING RETURNING id`, url.href);
  /** @type {Feed[]} */
  const feeds = await database.query("SELECT * FROM feeds WHERE url = $1", url.href);
  console.log(`feed ${feeds[0]?.id}: ${added.length > 0 ? "added" : "was added before"}`);
  await fetchAll(queue, feeds);
}

/** @param {Call} call */
async function list({ database }) {
  /** @type {(Feed & { items: number })[]} */
  const feeds = await database.query(
    "SELECT *, (SELECT count(*) FROM items WHERE feed_id = feeds.id) AS items FROM feeds ORDER BY id",
  );
  for (const { id, title, url, items, error, fetched_at: at } of feeds) {
    const state = error ? `failed: ${error}` : at ? `fetched ${at.slice(0, 19)}Z` : "not fetched yet";
    console.log([id, title ?? "-", url, `${items} items`, state].join("\t"));
  }
}

/** @param {Database} database @param {string | undefined} word */
async function chosenFeed(database, word) {
  const id = wholeNumber("FEED_ID", word);
  return id ? findFeed(database, id) : undefined;
}

/** @param {Call} call */
async function items({ database, word, options }) {
  const feed = await chosenFeed(database, word);
  /** @type {{ feed_id: number, title: string | null, link: string | null, published_at: string }[]} */
  const rows = await database.query(
    `SELECT * FROM items ${feed ? "WHERE feed_id = $2" : ""} ORDER BY published_at DESC, id DESC LIMIT $1`,
    wholeNumber("--limit", options.limit) ?? ITEMS_SHOWN,
    ...(feed ? [feed.id] : []),
  );
  for (const { feed_id: id, title, link, published_at: at } of rows)
    console.log([id, at.slice(0, 10), title ?? "-", link ?? "-"].join("\t"));
}

/** @param {Call} call */
async function refresh({ queue, database, word, options }) {
  const feed = await chosenFeed(database, word);
  /** @type {Feed[]} */
  const feeds = feed ? [feed] : await database.query("SELECT * FROM feeds ORDER BY id");
  const isStale = (/** @type {Feed} */ { fetched_at: at }) => !at || Date.now() - Date.parse(at) >= STALE_MS;
  await fetchAll(queue, options.stale ? feeds.filter(isStale) : feeds);
}

/** @param {Call} call */
async function cleanup({ queue, database, word, options }) {
  const job = await queue.push("cleanup_items", {
    feed_id: (await chosenFeed(database, word))?.id,
    retention_days: wholeNumber("--days", options.days),
    retention_count: wholeNumber("--count", options.count),
  });
  if (job) console.log(`cleanup: queued as job ${job}`);
}

/** @type {Record<string, { run(call: Call): Promise<void>, words: number, options?: import("node:util").ParseArgsOptionsConfig }>} */
const COMMANDS = {
  add: { run: add, words: 1 },
  list: { run: list, words: 0 },
  items: { run: items, words: 1, options: { limit: { type: "string" } } },
  refresh: { run: refresh, words: 1, options: { stale: { type: "boolean" } } },
  cleanup: { run: cleanup, words: 1, options: { days: { type: "string" }, count: { type: "string" } } },
};

/** @param {string[]} args */
async function main([name = "", ...args]) {
  if (["-h", "--help"].includes(name)) return console.log(USAGE);
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) throw new Mistake(`${name ? `\`${name}\` is not a command` : "name a command"}\n\n${USAGE}`);
  const { values, positionals } = parseArgs({ args, options: command.options ?? {}, allowPositionals: true });
  if (positionals.length > command.words) throw new Mistake(`\`${positionals.at(-1)}\` is one word too many`);
  await using queue = await openQueue(join(import.meta.dirname, "feeds.cfg"));
  await using database = await openDatabase();
  await command.run({ queue, database, word: positionals[0], options: values });
}

// `feeds.mjs items | head` closes the pipe early.
process.stdout.on("error", () => process.exit());
await main(process.argv.slice(2)).catch((error) => {
  console.error(`feeds: ${reasonOf(error)}`);
  process.exitCode = error instanceof Mistake || error.code?.startsWith("ERR_PARSE_ARGS") ? 2 : 1;
});
