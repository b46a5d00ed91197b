import { type FC, render, useEffect, useState } from "hono/jsx/dom";
import type { KindName } from "../../config/config.ts";
import type { ListedApp } from "../catalog.ts";
import { type Notice, usePolled } from "./api.ts";
import { Apps, logButtonId } from "./apps.tsx";
import { BatchCard } from "./batch.tsx";
import { LogPanel } from "./log.tsx";
import { Badge, Notify } from "./parts.tsx";
import { PeriodicCard } from "./periodic.tsx";
import { QueueCard } from "./queue.tsx";

const NOTICE_MS = 4000;

const SECTIONS: { kind: KindName; id: string; title: string; Card: FC<{ app: ListedApp }> }[] = [
  { kind: "queue", id: "queues", title: "Queues", Card: QueueCard },
  { kind: "jobs", id: "periodic", title: "Periodic jobs", Card: PeriodicCard },
  { kind: "batch", id: "batches", title: "Batches", Card: BatchCard },
];

/** The open log is in the address, so that it outlasts a reload and can be linked to. */
function useOpenLog() {
  const [id, setId] = useState(new URLSearchParams(location.search).get("log") ?? undefined);
  function open(next: string | undefined) {
    history.replaceState(null, "", next ? `?${new URLSearchParams({ log: next })}` : location.pathname);
    setId(next);
  }
  return [id, open] as const;
}

/** A failure stays until it is dismissed. */
function Toast({ notice, onDone }: { notice: Notice | undefined; onDone(): void }) {
  useEffect(() => {
    const timer = notice?.failed === false ? setTimeout(onDone, NOTICE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div class="toasts" role="status">
      {notice && (
        <div class={notice.failed ? "toast failed" : "toast"}>
          <span>{notice.text}</span>
          {notice.failed && (
            <button type="button" onClick={onDone}>
              Dismiss
            </button>
          )}
        </div>
      )}
    </div>
  );
}

function Page({ machine, self }: { machine: string; self: string }) {
  const { data: apps, error } = usePolled<ListedApp[]>("api/apps");
  const [notice, setNotice] = useState<Notice>();
  const [logId, openLog] = useOpenLog();
  const logged = apps?.find(({ id }) => id === logId);
  const sections = SECTIONS.map((section) => ({
    ...section,
    members: apps?.filter(({ kind }) => kind === section.kind) ?? [],
  })).filter(({ members }) => members.length > 0);

  function closeLog() {
    openLog(undefined);
    // After the render, as on a phone the button is hidden until then.
    requestAnimationFrame(() => document.getElementById(logButtonId(logId!))?.focus());
  }

  return (
    <Notify.Provider value={setNotice}>
      <header class="top">
        <h1>
          ctl <span>{machine}</span>
        </h1>
        <nav aria-label="Sections">
          {sections.length > 0 &&
            [{ id: "apps", title: "Apps" }, ...sections].map(({ id, title }) => (
              <a key={id} href={`#${id}`}>
                {title}
              </a>
            ))}
        </nav>
        <Badge tone={error ? "bad" : apps ? "good" : "idle"}>{error ? "offline" : "live"}</Badge>
      </header>
      <p class="banner" role="alert">
        {error && `${error.message.replaceAll("`", "")}${apps ? " What is shown may be out of date." : ""}`}
      </p>
      <main class={error ? "stale" : ""}>
        <div class="sections">
          {apps && <Apps apps={apps} self={self} shown={logId} onLog={openLog} />}
          {sections.map(({ id, title, members, Card }) => (
            <section key={id} id={id} aria-labelledby={`${id}-title`}>
              <header>
                <h2 id={`${id}-title`}>{title}</h2>
              </header>
              {members.map((app) => (
                <Card key={app.id} app={app} />
              ))}
            </section>
          ))}
        </div>
      </main>
      {logged && <LogPanel key={logged.id} app={logged} onClose={closeLog} />}
      <Toast notice={notice} onDone={() => setNotice(undefined)} />
    </Notify.Provider>
  );
}

const root = document.getElementById("page")!;
render(<Page machine={root.dataset.machine!} self={root.dataset.self!} />, root);
