import { findFeed, openDatabase } from "../lib/database.mjs";
import { setting, wholeNumber } from "../lib/numbers.mjs";

const RETENTION_DAYS = 90;
const DAY_MS = 24 * 60 * 60 * 1000;

/** @param {{ feed_id?: unknown, retention_days?: unknown, retention_count?: unknown } | null} payload */
export default async function cleanupItems(payload) {
  const only = wholeNumber("feed_id", payload?.feed_id);
  const days =
    wholeNumber("retention_days", payload?.retention_days) ??
    setting("FEED_RETENTION_DAYS") ??
    RETENTION_DAYS;
  const count = wholeNumber("retention_count", payload?.retention_count) ?? setting("FEED_RETENTION_COUNT");
  const cutoff = new Date(Math.max(Date.now() - days * DAY_MS, -8.64e15)).toISOString();

  await using database = await openDatabase();
  /** @type {{ id: number }[]} */
  const feeds = only ? [await findFeed(database, only)] : await database.query("SELECT id FROM feeds");
  let removed = 0;
  for (const { id } of feeds) {
    // Marked first and deleted after, so that no fetch in between, and no crash, can bring an item back.
    await database.query(
      `INSERT INTO removed_items (feed_id, key)
       SELECT feed_id, key FROM (
         SELECT *, row_number() OVER (ORDER BY published_at DESC, id DESC) AS place FROM items WHERE feed_id = $1
       ) AS ranked
       WHERE published_at < $2 OR place > $3
       ON CONFLICT DO NOTHING`,
      id,
      cutoff,
      count ?? null,
    );
    const deleted = await database.query(
      "DELETE FROM items WHERE feed_id = $1 AND key IN (SELECT key FROM removed_items WHERE feed_id = $1) RETURNING id",
      id,
    );
    removed += deleted.length;
  }
  console.log(`items removed: ${removed}`);
}
