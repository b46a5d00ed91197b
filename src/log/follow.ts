import { Tail } from "tail";
import { statOf } from "../os/files.ts";
import { Alarm } from "../os/wait.ts";
import { currentLog, type LogPlace } from "./paths.ts";
import { LogReader } from "./reader.ts";

/** Catches what a watch cannot: a log that is not there yet, a new dated name, a network file system. */
const POLL_MS = 250;
/** Between a rotation's rename and the new file. */
const MISSING_POLL_MS = 20;

/** `tail` only wakes the follower. Its own reading loses lines at rotation and has no back-pressure. */
function watch(path: string, wake: () => void): Tail | undefined {
  class Waker extends Tail {
    change = wake;
    rename = wake;
  }
  try {
    const waker = new Waker(path);
    waker.on("error", wake);
    return waker;
  } catch {
    return undefined;
  }
}

export interface Following {
  lines: number;
  /** Bounds what `lines` may amount to. */
  maxBytes?: number;
  signal?: AbortSignal;
  onGap?: () => void;
}

/** A log's last lines, then all that is added. Reads only as fast as it is asked. A chunk lasts until the next. */
export async function* follow(
  place: () => LogPlace,
  { lines, maxBytes, signal, onGap }: Following,
): AsyncGenerator<Buffer> {
  using reader = new LogReader(place, lines, maxBytes);
  reader.onGap = onGap;
  const alarm = new Alarm();
  let watched: { inode: number | undefined; tail: Tail | undefined } | undefined;
  try {
    while (!signal?.aborted) {
      const path = currentLog(place());
      const inode = statOf(path)?.ino;
      const wasThere = watched?.inode !== undefined;
      if (inode !== watched?.inode) {
        watched?.tail?.unwatch();
        watched = { inode, tail: watch(path, alarm.ring) };
      }
      for (let chunk; !signal?.aborted && (chunk = reader.read());) yield chunk;
      if (statOf(path)?.ino === inode)
        await alarm.wait(inode === undefined && wasThere ? MISSING_POLL_MS : POLL_MS, signal);
    }
  } finally {
    watched?.tail?.unwatch();
  }
}
