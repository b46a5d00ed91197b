import { useState } from "hono/jsx/dom";
import { formatSize } from "../../config/values.ts";
import type { State } from "../../loop/status.ts";
import type { ListedApp } from "../catalog.ts";
import { appPath } from "./api.ts";
import { Action, Badge, Blank, count, span, type Tone } from "./parts.tsx";

const TONES: Record<State, Tone> = {
  starting: "warn",
  running: "good",
  waiting: "good",
  backoff: "bad",
  stopping: "warn",
  stopped: "idle",
  failed: "bad",
};

/** Fewer are taken in at a glance. */
const FILTER_FROM = 10;

export const isUp = (app: ListedApp) => app.loop_pid !== null;
const isInTrouble = (app: ListedApp) => TONES[app.state] === "bad" || !!(app.failing ?? app.cfg_error);

export const StateBadge = ({ app }: { app: ListedApp }) => <Badge tone={TONES[app.state]}>{app.state}</Badge>;

export const logButtonId = (id: string) => `log-${id}`;

interface Props {
  /** The id of the dashboard itself. */
  self: string;
  /** The id of the app whose log is open. */
  shown: string | undefined;
  onLog(id: string): void;
}

function Row({ app, hasTwin, self, shown, onLog }: Props & { app: ListedApp; hasTwin: boolean }) {
  const { id, app: name, cpu, memory } = app;
  const up = isUp(app);
  // A service is as old as its process. The other kinds change state with each job.
  const since = app.pid ? app.since : app.started;
  const trouble = app.cfg_error ?? app.failing;
  const question = id === self ? "This page cannot start the dashboard again. Kill it?" : undefined;
  return (
    <tr class={id === shown ? "chosen" : ""}>
      <th scope="row">
        <span class="name" title={app.cfg}>
          {name}
        </span>{" "}
        <span class="kind">{app.kind !== "service" && app.kind !== name && app.kind}</span>
        {hasTwin && <div class="detail">{app.cfg}</div>}
        {trouble && <div class="problem">{trouble}</div>}
      </th>
      <td class="state">
        <StateBadge app={app} />
      </td>
      <td class="number" data-label="Uptime">
        {up && since && app.state !== "backoff" ? (
          span(Math.max(1000, Date.now() - Date.parse(since)))
        ) : (
          <Blank />
        )}
      </td>
      <td class="number" data-label="Restarts" title={app.last_exit?.reason}>
        {count(app.restarts)}
      </td>
      <td class="number" data-label="CPU">
        {memory ? `${cpu?.toFixed(1)}%` : <Blank />}
      </td>
      <td class="number" data-label="Memory">
        {memory ? formatSize(memory).replace(/(?=[A-Z])/, " ") : <Blank />}
      </td>
      <td class="actions">
        <button type="button" id={logButtonId(id)} aria-label={`Log of ${name}`} onClick={() => onLog(id)}>
          Log
        </button>
        <Action path={appPath(id, up ? "bounce" : "start")} label={up ? "Bounce" : "Start"} of={name} />
        {app.state === "stopped" ? (
          <span class="gap" />
        ) : (
          <Action path={appPath(id, "kill")} label="Kill" of={name} danger question={question} />
        )}
      </td>
    </tr>
  );
}

export function Apps({ apps, ...props }: Props & { apps: ListedApp[] }) {
  const [filter, setFilter] = useState("");
  const wanted = filter.trim().toLowerCase();
  const matching = apps.filter((app) => `${app.app} ${app.kind} ${app.state}`.toLowerCase().includes(wanted));
  const byName = Map.groupBy(apps, (app) => app.app);
  const troubled = apps.filter(isInTrouble).length;
  return (
    <section id="apps" aria-labelledby="apps-title">
      <header>
        <h2 id="apps-title">Apps</h2>
        <p class="summary">
          {apps.filter(isUp).length} of {apps.length} up
          {troubled > 0 && <span class="problem"> · {troubled} failing</span>}
        </p>
        {(apps.length >= FILTER_FROM || filter !== "") && (
          <input
            type="search"
            placeholder="Filter apps"
            aria-label="Filter apps"
            onInput={(event) => setFilter((event.target as HTMLInputElement).value)}
          />
        )}
      </header>
      <div class="card">
        <table class="apps">
          <thead>
            <tr>
              <th scope="col">App</th>
              <th scope="col">State</th>
              {["Uptime", "Restarts", "CPU", "Memory"].map((title) => (
                <th key={title} scope="col" class="number">
                  {title}
                </th>
              ))}
              <th scope="col">
                <span class="unseen">Actions</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {matching.map((app) => (
              <Row key={app.id} app={app} hasTwin={byName.get(app.app)!.length > 1} {...props} />
            ))}
          </tbody>
        </table>
        {matching.length === 0 && <p class="empty">No app matches.</p>}
      </div>
    </section>
  );
}
