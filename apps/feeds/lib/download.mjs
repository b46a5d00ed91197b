import { setting } from "./numbers.mjs";

const MAX_BYTES = 10 * 1024 ** 2;
const TIMEOUT_SECONDS = 30;

/** Counts after decompression, and stops reading at the limit. @param {Response} response */
async function textOf(response) {
  const chunks = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    if ((size += chunk.length) > MAX_BYTES) throw new Error(`the feed is over ${MAX_BYTES / 1024 ** 2} MB`);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  // The server's word for the encoding goes before the document's.
  const [, encoding = "utf-8"] =
    /charset="?([\w-]+)/i.exec(response.headers.get("content-type") ?? "") ??
    /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(bytes.toString("latin1", 0, 200)) ??
    [];
  return new TextDecoder(encoding).decode(bytes);
}

/**
 * Gives undefined if the feed has not changed since it was last read. Redirects are followed.
 * @param {import("./database.mjs").Feed} feed
 */
export async function download({ url, etag, last_modified: lastModified }) {
  const seconds = setting("FEED_TIMEOUT_SECONDS") ?? TIMEOUT_SECONDS;
  const signal = AbortSignal.timeout(seconds * 1000);
  const headers = {
    "User-Agent": "ctl-feeds",
    Accept: "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.5",
    ...(etag && { "If-None-Match": etag }),
    ...(lastModified && { "If-Modified-Since": lastModified }),
  };
  try {
    const response = await fetch(url, { headers, signal });
    if (!response.ok) {
      await response.body?.cancel();
      if (response.status === 304) return undefined;
      throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
    }
    return {
      text: await textOf(response),
      url: response.url,
      etag: response.headers.get("etag"),
      lastModified: response.headers.get("last-modified"),
    };
  } catch (error) {
    if (signal.aborted) throw new Error(`the feed took over ${seconds} s`);
    // `fetch failed` says nothing. Its cause does.
    throw error instanceof TypeError && error.cause instanceof Error ? error.cause : error;
  }
}
