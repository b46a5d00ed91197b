// From a feed in any format to the few fields that are kept.
import { hash } from "node:crypto";
import { parseFeed } from "feedsmith";
import { plain } from "./words.mjs";

/** @typedef {{ id?: string, title?: string, link?: string, date?: string, body?: string }} Entry */

/** @param {import("feedsmith").AnyFeed} parsed @returns {{ title?: string, entries?: Entry[] }} */
function unify({ format, feed }) {
  switch (format) {
    case "atom":
      return {
        title: feed.title?.value,
        entries: feed.entries?.map((entry) => ({
          id: entry.id,
          title: entry.title?.value,
          link: entry.links?.find(({ rel = "alternate" }) => rel === "alternate")?.href,
          date: entry.published ?? entry.updated,
          body: entry.summary?.value ?? entry.content?.value,
        })),
      };
    case "json":
      return {
        title: feed.title,
        entries: feed.items?.map((item) => ({ ...item, link: item.url, date: item.date_published })),
      };
    default:
      return {
        title: feed.title,
        entries: feed.items?.map((/** @type {import("feedsmith").RssFeed.Item<string>} */ item) => ({
          id: item.guid?.value,
          title: item.title,
          link: item.link,
          date: item.pubDate ?? item.dc?.dates?.[0],
          body: item.description,
        })),
      };
  }
}

/** @param {string} text @param {string} url Where it came from, for relative links. */
export function readFeed(text, url) {
  const { title, entries = [] } = unify(parseFeed(text));
  const now = Date.now();
  const items = entries.map(({ id, title, link, date, body }) => ({
    key: hash("sha256", id ?? JSON.stringify(link ?? [title, date, body]), "base64url"),
    title: plain(title ?? body),
    link: plain(link && URL.parse(link, url)?.href),
    // One with no date, or a date to come, is as old as the first sight of it.
    published_at: new Date(Math.min(Date.parse(date ?? "") || now, now)).toISOString(),
  }));
  return { title: plain(title), items };
}
