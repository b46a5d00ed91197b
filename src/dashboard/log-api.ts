// /api/apps/APP/log: the last lines as text, and the growing log as server-sent events.
import { setImmediate as letOthersRun } from "node:timers/promises";
import { Hono, type HonoRequest } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { BadValue, integer } from "../config/values.ts";
import { locateLog } from "../control/status.ts";
import { asProblem } from "../errors.ts";
import { follow } from "../log/follow.ts";
import { LogReader } from "../log/reader.ts";
import { Alarm, onAbort, sleep } from "../os/wait.ts";
import type { Censor } from "./censor.ts";
import { readFields, scalar } from "./fields.ts";
import { LineBuffer } from "./line-buffer.ts";
import type { Services } from "./services.ts";

const MAX_LINES = 10_000;
const MAX_FILTER_LENGTH = 200;
/** How far back from its end a log is read, for its last lines or for a filter's. */
const MAX_BACKLOG_BYTES = 4 * 1024 ** 2;
/** One update is at most about this much: more than anyone reads, and little for a page to lay out. */
const UPDATE_LIMITS = { maxLines: 1_000, maxLength: 128 * 1024 };
const UPDATE_PAUSE_MS = 25;
/** The pause grows with the size of the update, to a quarter of a second. */
const PAUSE_PER_LINE_MS = 0.225;
/** Keeps a proxy from taking a quiet log for a dead connection. */
const HEARTBEAT_MS = 25_000;

function filterText(value: unknown): string {
  if (`${value}`.length <= MAX_FILTER_LENGTH) return `${value}`;
  throw new BadValue("is too long", `Use up to ${MAX_FILTER_LENGTH} characters`);
}

interface Relay {
  filter: string;
  stream: SSEStreamingApi;
  signal: AbortSignal;
  /** Asked for each update, as a bounce or a reload can bring new secrets. */
  censor(): Promise<Censor>;
}

/** Reads at the log's pace and sends at the reader's. What the reader has no time for is counted and dropped. */
async function relay(chunks: AsyncIterable<Buffer>, { filter, stream, signal, censor }: Relay) {
  const buffer = new LineBuffer({ filter, ...UPDATE_LIMITS });
  const grown = new Alarm();
  const read = async () => {
    for await (const chunk of chunks) {
      buffer.push(chunk);
      grown.ring();
      await letOthersRun();
    }
  };
  const send = async () => {
    await grown.wait(UPDATE_PAUSE_MS, signal);
    for (let partial: string | undefined; !signal.aborted; await grown.wait(HEARTBEAT_MS, signal)) {
      const update = buffer.take(await censor());
      const isNews = update.lines.length > 0 || update.partial !== partial;
      partial = update.partial;
      await (isNews ? stream.writeSSE({ data: JSON.stringify(update) }) : stream.write(":\n\n"));
      await sleep(UPDATE_PAUSE_MS + update.lines.length * PAUSE_PER_LINE_MS, signal);
    }
  };
  // A reader that has stalled holds up `send`, which must not hold up the end.
  await Promise.race([read(), send()]);
}

export function logApi({ catalog, closing }: Services) {
  async function prepare(id: string, request: HonoRequest) {
    const app = await catalog.find(id);
    const fields = { lines: scalar(integer(0, MAX_LINES)), filter: filterText };
    const { lines = 100, filter = "" } = readFields(request.query(), fields);
    const back = filter && lines > 0 ? Infinity : lines;
    return { app, lines, back, filter, place: await locateLog(app) };
  }

  return new Hono()
    .get("/:app/log", async (c) => {
      const { app, lines, back, filter, place } = await prepare(c.req.param("app"), c.req);
      const buffer = new LineBuffer({ filter, maxLines: lines, maxLength: MAX_BACKLOG_BYTES });
      using reader = new LogReader(place, back, MAX_BACKLOG_BYTES);
      for (const chunk of reader.snapshot()) buffer.push(chunk);
      const { lines: whole, partial } = buffer.take(await catalog.censorFor(app));
      const shown = partial ? [...whole, partial].slice(-lines) : [...whole, ""];
      return c.text(shown.join("\n"));
    })
    .get("/:app/log/follow", async (c) => {
      const { app, back, filter, place } = await prepare(c.req.param("app"), c.req);
      c.header("X-Accel-Buffering", "no");
      return streamSSE(c, async (stream) => {
        const end = new AbortController();
        stream.onAbort(() => end.abort());
        const forget = onAbort(closing, () => end.abort());
        const { signal } = end;
        try {
          const chunks = follow(place, { lines: back, maxBytes: MAX_BACKLOG_BYTES, signal });
          await relay(chunks, { filter, stream, signal, censor: () => catalog.censorFor(app) });
        } catch (error) {
          await stream.writeSSE({ event: "problem", data: asProblem(error, app.name).message });
        } finally {
          end.abort();
          forget();
        }
      });
    });
}
