// The small pieces that every view is made of.
import { type Child, createContext, useContext, useState } from "hono/jsx/dom";
import { formatDuration, MINUTE, SECOND } from "../../config/duration.ts";
import type { ListedApp } from "../catalog.ts";
import { appPath, type Notice, post, useNearby, usePolled } from "./api.ts";

export type Tone = "good" | "bad" | "busy" | "warn" | "idle";

export const Notify = createContext<(notice: Notice) => void>(() => {});

export const count = (value: number) => value.toLocaleString();

/** `1h 30m`. */
export const span = (ms: number) =>
  formatDuration(ms < SECOND ? ms : Math.round(ms / SECOND) * SECOND).replace(/(?<=[a-z])(?=\d)/, " ");

const roughly = (ms: number) =>
  span(Math.max(ms, SECOND))
    .split(" ", ms < 60 * MINUTE ? 1 : 2)
    .join(" ");

/** `5m ago` or `in 5m`, and the exact time on hover. */
export function When({ at }: { at: string | null }) {
  if (!at) return <Blank />;
  const ahead = Date.parse(at) - Date.now();
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ahead > 0 ? `in ${roughly(ahead)}` : `${roughly(-ahead)} ago`}
    </time>
  );
}

export const Blank = () => <span class="blank">–</span>;

export const Badge = ({ tone, children }: { tone: Tone; children: Child }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

interface ActionProps {
  path: string;
  /** The verb, and for a screen reader what it acts on. */
  label: string;
  of: string;
  danger?: boolean;
  /** Asked first. */
  question?: string | undefined;
}

/** It is never `disabled`, which would throw the keyboard's focus away. */
export function Action({ path, label, of, danger, question }: ActionProps) {
  const notify = useContext(Notify);
  const [busy, setBusy] = useState(false);
  async function act() {
    if (busy || (question && !confirm(question))) return;
    setBusy(true);
    notify(await post(path));
    setBusy(false);
  }
  return (
    <button
      type="button"
      class={danger ? "danger" : ""}
      aria-label={`${label} ${of}`}
      aria-disabled={`${busy}`}
      onClick={act}
    >
      {label}
    </button>
  );
}

interface CardProps<T> {
  app: ListedApp;
  /** What stands beside the name. */
  aside(data: T): Child;
  body(data: T): Child;
}

/** One app's overview, kept up to date while it is near the screen. */
export function Card<T>({ app, aside, body }: CardProps<T>) {
  const [ref, nearby] = useNearby<HTMLElement>();
  const { data, error } = usePolled<T>(appPath(app.id, "overview"), nearby);
  const problem = error?.status ? error.message : undefined;
  return (
    <article class="card" ref={ref} aria-label={app.app}>
      <header>
        <h3 title={app.cfg}>{app.app}</h3>
        <div class="aside">{data !== undefined && !problem && aside(data)}</div>
      </header>
      {problem ? (
        <p class="problem padded">{problem}</p>
      ) : data !== undefined ? (
        body(data)
      ) : (
        <p class="empty">Loading…</p>
      )}
    </article>
  );
}

/** How many there are in each state, in the order of `tones`. */
export function Tally<S extends string>({ states, tones }: { states: S[]; tones: Record<S, Tone> }) {
  const groups = Object.groupBy(states, (state) => state);
  const present = (Object.keys(tones) as S[]).filter((state) => groups[state]);
  return (
    <>
      {present.map((state) => (
        <Badge key={state} tone={tones[state]}>{`${count(groups[state]!.length)} ${state}`}</Badge>
      ))}
    </>
  );
}

/** Ends a list that was cut short. */
export const Rest = ({ hidden, command }: { hidden: number; command: string }) =>
  hidden > 0 ? (
    <p class="empty rest">
      {count(hidden)} more: <code>{command}</code>
    </p>
  ) : null;
