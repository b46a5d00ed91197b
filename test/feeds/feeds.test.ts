import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { send } from "../support/dashboard.ts";
import { injectClock } from "../support/jobs.ts";
import { freePort } from "../support/processes.ts";
import { onBothStores } from "../support/queue.ts";
import { ROOT } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const FEEDS = join(ROOT, "apps/feeds");
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);
const item = (id, days) =>
  `<item><guid>${id}</guid><title>${id}</title><pubDate>${daysAgo(days).toUTCString()}</pubDate></item>`;
const ATOM = `<feed xmlns="http://www.w3.org/2005/Atom"><title>Atom</title><id>a</id>
  <entry><id>1</id><title>entry</title><link href="/entry"/><updated>${daysAgo(1).toISOString()}</updated></entry></feed>`;

async function feedsScratch(make, t) {
  const site = {
    items: [item("new", 1), item("new", 1), item("recent", 2), item("ancient", 200)],
    requests: [],
  };
  const server = createServer(({ url, headers }, response) => {
    const etag = `"${site.items.length}"`;
    const isCurrent = url === "/rss" && headers["if-none-match"] === etag;
    site.requests.push(isCurrent ? `${url} 304` : url);
    if (isCurrent) response.writeHead(304).end();
    else if (url === "/rss")
      response
        .writeHead(200, { etag })
        .end(`<rss version="2.0"><channel><title>News</title>${site.items.join("")}</channel></rss>`);
    else if (url === "/moved") response.writeHead(301, { location: "/atom" }).end();
    else if (url === "/slow") response.write("<rss>");
    else response.end({ "/atom": ATOM, "/huge": " ".repeat(11 * 2 ** 20) }[url] ?? "<html>no feed");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.closeAllConnections(), server.close()));
  const ctl = await make();
  Object.assign(ctl.env, { FEEDS_DATABASE: ctl.database, FEED_TIMEOUT_SECONDS: "2", JOBS_MAX_ATTEMPTS: "1" });
  const feeds = (args, env) => ctl.exec(join(FEEDS, "feeds.mjs"), args, { env });
  const titles = async () =>
    (await feeds(["items", "1"])).stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => line.split("\t")[2]);
  return { ctl, site, feeds, titles, url: `http://127.0.0.1:${server.address().port}` };
}

onBothStores(
  "feeds are fetched through the queue, whether good, moved, broken, slow or huge",
  async (make, _, t) => {
    const { ctl, feeds, titles, url } = await feedsScratch(make, t);
    for (const path of ["/rss", "/moved", "/broken", "/slow", "/huge"])
      assert.match((await feeds(["add", url + path])).stdout, /queued as job/);
    await ctl(FEEDS, "work");
    const [rss, moved, broken, slow, huge] = (await feeds(["list"])).stdout.split("\n");
    assert.match(`${rss}\n${moved}`, /^1\tNews\t.*\t3 items\tfetched .*\n2\tAtom\t.*\t1 items\tfetched/);
    assert.match(`${broken}\n${slow}\n${huge}`, /0 items\tfailed: .*\n.*took over 2 s\n.*over 10 MB/);
    assert.deepEqual(await titles(), ["new", "recent", "ancient"]);
    assert.deepEqual(await ctl.stats(), { pending: 0, processing: 0, completed: 2, failed: 3 });
  },
);

onBothStores(
  "a refresh is conditional, and an item that was cleaned up does not return",
  async (make, _, t) => {
    const { ctl, site, feeds, titles, url } = await feedsScratch(make, t);
    const atOnce = { JOBS_ENABLED: "0" };
    assert.match((await feeds(["add", `${url}/rss`], atOnce)).stdout, /3 new of/);
    await feeds(["refresh"], atOnce);
    assert.deepEqual(site.requests, ["/rss", "/rss 304"]);
    await feeds(["cleanup"], atOnce);
    assert.deepEqual(await titles(), ["new", "recent"]);

    const port = await freePort();
    const [, token] = /token=(\S+)/.exec(
      await ctl(join(FEEDS, "feeds-dashboard"), "-s", { env: { FEEDS_LISTEN: `${port}` } }),
    );
    await send(port, "POST", "/api/jobs/cleanup", {
      headers: { authorization: `Bearer ${token}` },
      body: { feed_id: 1, retention_count: 1 },
    });
    await ctl(FEEDS, "work");
    site.items.unshift(item("newest", 0));
    await feeds(["refresh", "1"], atOnce);
    assert.deepEqual(await titles(), ["newest", "new"]);
  },
);

onBothStores("the schedule queues stale feeds once, and a cleanup at 02:00", async (make, _, t) => {
  const { ctl, feeds, url } = await feedsScratch(make, t);
  for (const path of ["/rss", "/atom"]) await feeds(["add", url + path], { JOBS_ENABLED: "0" });
  await ctl.sql(`UPDATE feeds SET fetched_at = '${daysAgo(16 / 1440).toISOString()}' WHERE id = 2`);
  ctl.env.TZ = "UTC";
  const setClock = injectClock(ctl);
  for (const time of ["01:57", "01:58", "01:59", "02:00"]) {
    setClock(`2027-05-01T${time}:10Z`);
    await ctl(join(FEEDS, "feeds-schedule"), "run");
  }
  const jobs = await until("both are queued", ctl.list, (all) => all.length >= 2);
  assert.deepEqual(
    jobs.map(({ type, payload }) => [type, payload]),
    [
      ["fetch_feed", { feed_id: 2 }],
      ["cleanup_items", {}],
    ],
  );
});
