import { useMemo } from "hono/jsx/dom";
import type { Overview, TaskOverview } from "../../batch/overview.ts";
import type { ListedApp } from "../catalog.ts";
import { layOut, NODE } from "./layout.ts";
import { Card, count, span, Tally, type Tone, When } from "./parts.tsx";

/** A larger graph is no longer a picture that anyone can read. */
const MAX_DRAWN_TASKS = 1000;
const MAX_LISTED_FAILURES = 20;
const NAME_LENGTH = 18;

const TONES = {
  failed: "bad",
  aborted: "bad",
  interrupted: "warn",
  defaulted: "warn",
  running: "busy",
  completed: "good",
  pending: "idle",
  skipped: "idle",
  "not run": "idle",
} satisfies Record<NonNullable<TaskOverview["state"]> | "not run", Tone>;

const stateOf = (task: TaskOverview): keyof typeof TONES => task.state ?? "not run";

/** Cut in the middle, as tasks often differ only in their last characters. */
function shorten(name: string): string {
  const letters = Array.from(name);
  return letters.length > NAME_LENGTH
    ? letters.toSpliced(NAME_LENGTH - 7, letters.length - NAME_LENGTH + 1, "…").join("")
    : name;
}

function Graph({ tasks, of }: { tasks: TaskOverview[]; of: string }) {
  const shape = tasks.map(({ id, parents }) => `${id}<${parents}`).join(" ");
  const { width, height, places, edges } = useMemo(() => layOut(tasks), [shape]);
  const names = new Map(tasks.map(({ id, name }) => [id, name]));
  return (
    <div class="graph scrolls" role="group" aria-label={`Graph of ${of}`} tabIndex={0}>
      <svg width={width} height={height} role="list">
        <path d={edges} aria-hidden="true" />
        {tasks.map((task) => {
          const [{ x, y }, state] = [places.get(task.id)!, stateOf(task)];
          const after = task.parents.map((id) => names.get(id)).join(", ");
          return (
            <g key={task.id} role="listitem" class={TONES[state]} transform={`translate(${x} ${y})`}>
              <title>{`${task.name}: ${state}${after && `, after ${after}`}`}</title>
              <rect width={NODE.width} height={NODE.height} rx="7" />
              <text x="10" y="18">
                {shorten(task.name)}
              </text>
              <text x="10" y="33">
                {task.seconds === null ? state : `${state} · ${span(task.seconds * 1000)}`}
              </text>
            </g>
          );
        })}
      </svg>
    </div>
  );
}

function Body({ overview: { tasks, error }, of }: { overview: Overview; of: string }) {
  if (error) return <p class="problem padded">{error}</p>;
  if (tasks.length === 0) return <p class="empty">It has no tasks.</p>;
  const failed = tasks.filter(({ state }) => state === "failed");
  return (
    <>
      {tasks.length <= MAX_DRAWN_TASKS ? (
        <Graph tasks={tasks} of={of} />
      ) : (
        <p class="empty">
          {count(tasks.length)} tasks are too many to draw. <code>ctl {of} graph</code> lists them.
        </p>
      )}
      <ul class="failures">
        {failed.slice(0, MAX_LISTED_FAILURES).map(({ id, name, failure }) => (
          <li key={id} class="problem">
            <b>{name}</b> {failure ?? "failed"}
          </li>
        ))}
      </ul>
    </>
  );
}

export const BatchCard = ({ app }: { app: ListedApp }) => (
  <Card<Overview>
    app={app}
    aside={({ run, tasks }) => (
      <>
        {run && (
          <span class="when">
            {run.ended ? "ended" : "began"} <When at={run.ended ?? run.started} />
          </span>
        )}
        <Tally states={tasks.map(stateOf)} tones={TONES} />
      </>
    )}
    body={(overview) => <Body overview={overview} of={app.app} />}
  />
);
