import { useEffect, useRef, useState } from "hono/jsx/dom";
import type { ListedApp } from "../catalog.ts";
import { appPath, useVisible } from "./api.ts";
import { StateBadge } from "./apps.tsx";
import { LogLines } from "./log-lines.ts";

const FIRST_LINES = 500;
const TYPING_PAUSE_MS = 150;
const RECONNECT_MS = 1000;
const AT_END_PX = 8;

export function LogPanel({ app, onClose }: { app: ListedApp; onClose(): void }) {
  const view = useRef<HTMLDivElement>(null);
  const lines = useRef<LogLines>(null);
  const typing = useRef<ReturnType<typeof setTimeout>>(null);
  const [filter, setFilter] = useState("");
  const [problem, setProblem] = useState("");
  const [attempt, setAttempt] = useState(0);
  const [following, setFollowing] = useState(true);
  /** The same as `following`, for listeners that outlive a render. */
  const follows = useRef(true);
  const visible = useVisible();

  function setFollow(on: boolean) {
    if (follows.current === on) return;
    follows.current = on;
    setFollowing(on);
    if (on) lines.current?.release();
  }

  useEffect(() => {
    view.current!.focus();
    const closeOnEscape = (event: KeyboardEvent) => event.key === "Escape" && onClose();
    document.addEventListener("keydown", closeOnEscape);
    return () => document.removeEventListener("keydown", closeOnEscape);
  }, []);

  // One who has scrolled back keeps the place while the tab is hidden.
  const wanted = visible || !following;
  useEffect(() => {
    if (!wanted) return undefined;
    const query = new URLSearchParams({ lines: `${FIRST_LINES}`, filter });
    const source = new EventSource(appPath(app.id, `log/follow?${query}`));
    let retry: ReturnType<typeof setTimeout> | undefined;
    let own: LogLines | undefined;
    source.onmessage = ({ data }) => {
      if (!own) {
        lines.current = own = new LogLines(view.current!, filter);
        setProblem("");
        setFollow(true);
      }
      own.hold(JSON.parse(data));
      if (follows.current) own.release();
    };
    source.addEventListener("problem", ({ data }) => setProblem(data));
    // Its own reconnection would repeat the first lines, and gives up at an error status.
    source.onerror = () => {
      source.close();
      retry = setTimeout(() => setAttempt((last) => last + 1), RECONNECT_MS);
    };
    return () => {
      source.close();
      clearTimeout(retry);
    };
  }, [filter, attempt, wanted]);

  function onType(event: Event) {
    clearTimeout(typing.current ?? undefined);
    const { value } = event.target as HTMLInputElement;
    typing.current = setTimeout(() => setFilter(value), TYPING_PAUSE_MS);
  }

  const lastTop = useRef(0);
  function onScroll() {
    const { scrollTop, scrollHeight, clientHeight } = view.current!;
    const atEnd = scrollHeight - scrollTop - clientHeight < AT_END_PX;
    // A change of size moves the end too, and only a move upwards is the reader's doing.
    if (!atEnd && scrollTop < lastTop.current!) setFollow(false);
    else if (atEnd && scrollTop > lastTop.current!) setFollow(true);
    lastTop.current = scrollTop;
  }

  return (
    <section class="log" aria-label={`Log of ${app.app}`}>
      <header>
        <h2 title={app.logfile ?? undefined}>{app.app}</h2>
        <StateBadge app={app} />
        <input
          type="search"
          placeholder="Filter lines"
          aria-label="Filter lines"
          maxLength={200}
          onInput={onType}
        />
        <button type="button" aria-pressed={`${following}`} onClick={() => setFollow(!following)}>
          Follow
        </button>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </header>
      <p class="problem" role="alert">
        {problem}
      </p>
      <div
        class="lines"
        ref={view}
        role="log"
        aria-live="off"
        tabIndex={0}
        data-empty={filter ? "No line matches yet." : "Nothing has been logged yet."}
        onScroll={onScroll}
      />
    </section>
  );
}
