import { findFeed, openDatabase } from "../lib/database.mjs";
import { download } from "../lib/download.mjs";
import { readFeed } from "../lib/entries.mjs";
import { wholeNumber } from "../lib/numbers.mjs";
import { plain, reasonOf } from "../lib/words.mjs";

/** @import { Database, Feed } from "../lib/database.mjs" */

const ITEMS_PER_STATEMENT = 200;

/**
 * Adds those that are neither there nor cleaned up, so it is safe to run twice. Gives how many.
 * @param {Database} database @param {number} feedId @param {ReturnType<typeof readFeed>["items"]} items
 */
async function addItems(database, feedId, items) {
  let added = 0;
  // Feeds list the newest first. Reversed, a higher id is newer among items of one date.
  const waiting = items.toReversed();
  while (waiting.length > 0) {
    const batch = waiting.splice(0, ITEMS_PER_STATEMENT);
    const rows = batch.map((_, row) => `(${[2, 3, 4, 5].map((column) => `$${row * 4 + column}`)})`);
    const inserted = await database.query(
      `WITH listed (key, title, link, published_at) AS (VALUES ${rows})
       INSERT INTO items (feed_id, key, title, link, published_at)
       SELECT $1, key, title, link, published_at FROM listed
       WHERE NOT EXISTS (SELECT 1 FROM items WHERE feed_id = $1 AND key = listed.key)
         AND NOT EXISTS (SELECT 1 FROM removed_items WHERE feed_id = $1 AND key = listed.key)
       ON CONFLICT DO NOTHING RETURNING id`,
      feedId,
      ...batch.flatMap((item) => [item.key, item.title, item.link, item.published_at]),
    );
    added += inserted.length;
  }
  return added;
}

/** @param {Database} database @param {Feed} feed */
async function update(database, feed) {
  const fresh = await download(feed);
  if (!fresh) return "not modified";
  const { title, items } = readFeed(fresh.text, fresh.url);
  const added = await addItems(database, feed.id, items);
  // Last, so that a fetch that was cut short is not answered with "not modified" the next time.
  const sql = "UPDATE feeds SET title = $2, etag = $3, last_modified = $4 WHERE id = $1";
  await database.query(sql, feed.id, title, fresh.etag, fresh.lastModified);
  return `${added} new of ${items.length}`;
}

/** @param {{ feed_id?: unknown } | null} payload */
export default async function fetchFeed(payload) {
  const id = wholeNumber("feed_id", payload?.feed_id);
  if (!id) throw new Error("feed_id is missing");
  await using database = await openDatabase();
  const feed = await findFeed(database, id);
  /** @param {string | null} error */
  const record = (error) =>
    database.query(
      "UPDATE feeds SET fetched_at = $2, error = $3 WHERE id = $1",
      id,
      new Date().toISOString(),
      error,
    );
  try {
    console.log(`feed ${id}: ${await update(database, feed)}`);
    await record(null);
  } catch (error) {
    const reason = plain(reasonOf(error));
    await record(reason);
    throw new Error(`feed ${id}: ${reason}`);
  }
}
