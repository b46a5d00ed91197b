// The page's side of the API. Paths are relative, so that a proxy may serve it under any prefix.
import { useEffect, useRef, useState } from "hono/jsx/dom";

const POLL_MS = 1000;
/** A slow answer is asked for less often, so that an open page never keeps the server busy. */
const REST_RATIO = 5;
const SLOWEST_POLL_MS = 5000;
const csrfToken = document.querySelector<HTMLMetaElement>("meta[name=csrf-token]")!.content;

export class ApiError extends Error {
  /** 0 if there was no answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const appPath = (id: string, rest: string) => `api/apps/${encodeURIComponent(id)}/${rest}`;

async function call<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetch(path, init).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  if (response?.ok && body !== undefined) return body;
  throw body?.error
    ? new ApiError(response!.status, body.error)
    : new ApiError(0, "The dashboard does not answer.");
}

/** Fires after every change, so that all that is shown is fetched again at once. */
const changes = new EventTarget();

export interface Notice {
  text: string;
  failed: boolean;
}

/** Gives the server's words for what was done, or why it was not. */
export async function post(path: string): Promise<Notice> {
  try {
    const init = { method: "POST", headers: { "X-CSRF-Token": csrfToken } };
    const { data } = await call<{ data: { message: string; warning?: string } }>(path, init);
    return { text: data.warning ?? data.message, failed: data.warning !== undefined };
  } catch (error) {
    return { text: (error as ApiError).message, failed: true };
  } finally {
    changes.dispatchEvent(new Event("change"));
  }
}

/** Whether the tab can be seen. One that cannot costs the server nothing. */
export function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = () => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  return visible;
}

/** Whether an element is on the screen, or nearly. */
export function useNearby<T extends Element>() {
  const ref = useRef<T>(null);
  const [nearby, setNearby] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setNearby(entries.at(-1)!.isIntersecting), {
      rootMargin: "100% 0px",
    });
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  return [ref, nearby] as const;
}

/** The latest answer, asked for every second. After an error, `data` is the last good one. */
export function usePolled<T>(path: string, wanted = true) {
  const [result, setResult] = useState<{ data?: T; error?: ApiError }>({});
  const active = useVisible() && wanted;
  useEffect(() => {
    if (!active) return undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let latest = 0;
    const poll = async () => {
      clearTimeout(timer);
      const [turn, began] = [++latest, performance.now()];
      const outcome = await call<T>(path).then(
        (data) => ({ data, error: undefined }),
        (error: ApiError) => ({ error }),
      );
      if (turn !== latest) return;
      setResult((last) => ({ ...last, ...outcome }));
      timer = setTimeout(
        poll,
        Math.min(Math.max(POLL_MS, REST_RATIO * (performance.now() - began)), SLOWEST_POLL_MS),
      );
    };
    void poll();
    changes.addEventListener("change", poll);
    return () => {
      latest++;
      clearTimeout(timer);
      changes.removeEventListener("change", poll);
    };
  }, [path, active]);
  return result;
}
