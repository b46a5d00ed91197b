import type { Throughput } from "../../queue/store/read.ts";
import type { JobStatus } from "../../queue/types.ts";
import type { ListedApp } from "../catalog.ts";
import type { QueueOverview } from "../overview-api.ts";
import { appPath } from "./api.ts";
import { Action, Badge, Card, count, Rest, type Tone, When } from "./parts.tsx";

const COUNTS: { status: JobStatus; title: string; tone?: Tone }[] = [
  { status: "pending", title: "Pending" },
  { status: "processing", title: "Processing", tone: "busy" },
  { status: "completed", title: "Completed" },
  { status: "failed", title: "Failed", tone: "bad" },
];

const CHART_HEIGHT = 48;
/** So that one job shows beside a million. */
const LEAST_BAR = 2;

function Chart({ minutes }: { minutes: Throughput[] }) {
  const totals = minutes.map(({ completed, failed }) => completed + failed);
  const peak = Math.max(...totals);
  const heightOf = (jobs: number) => jobs && Math.max(LEAST_BAR, (jobs / peak) * (CHART_HEIGHT - LEAST_BAR));
  const caption = peak ? `Finished each minute, at most ${count(peak)}` : "None finished in the last hour";
  return (
    <figure class="chart">
      <svg
        viewBox={`0 0 ${minutes.length} ${CHART_HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={caption}
      >
        {minutes.map(({ minute, completed, failed }, x) => {
          const [good, bad] = [heightOf(completed), heightOf(failed)];
          const time = new Date(minute).toLocaleTimeString([], { timeStyle: "short" });
          return (
            <g key={minute}>
              <title>{`${time}: ${count(completed)} completed, ${count(failed)} failed`}</title>
              <rect class="good" x={x + 0.1} width="0.8" y={CHART_HEIGHT - good} height={good} />
              <rect class="bad" x={x + 0.1} width="0.8" y={CHART_HEIGHT - good - bad} height={bad} />
            </g>
          );
        })}
      </svg>
      <figcaption>
        <span>1h ago</span>
        <span>{caption}</span>
        <span>now</span>
      </figcaption>
    </figure>
  );
}

function Failures({ overview: { failed, stats }, app }: { overview: QueueOverview; app: ListedApp }) {
  return (
    <div class="scrolls short">
      <ul class="failures" aria-label={`Failed jobs of ${app.app}`}>
        {failed.map(({ id, type, summary, finished_at, error_message }) => (
          <li key={id}>
            <div>
              <div class="what">
                <span class="detail">#{id}</span>
                {type && <b>{type}</b>}
                <code title={summary}>{summary}</code>
                <span class="detail">
                  <When at={finished_at} />
                </span>
              </div>
              <div class="problem">{error_message}</div>
            </div>
            <Action path={appPath(app.id, `jobs/${id}/retry`)} label="Retry" of={`job ${id}`} />
          </li>
        ))}
      </ul>
      <Rest hidden={stats.failed - failed.length} command={`ctl ${app.app} list`} />
    </div>
  );
}

const Body = ({ overview, app }: { overview: QueueOverview; app: ListedApp }) => (
  <>
    <dl class="counts">
      {COUNTS.map(({ status, title, tone }) => (
        <div key={status}>
          <dt>{title}</dt>
          <dd class={overview.stats[status] ? tone : ""}>{count(overview.stats[status])}</dd>
        </div>
      ))}
    </dl>
    <Chart minutes={overview.throughput} />
    {overview.failed.length > 0 && <Failures overview={overview} app={app} />}
  </>
);

export const QueueCard = ({ app }: { app: ListedApp }) => (
  <Card<QueueOverview | null>
    app={app}
    aside={(overview) => (
      <>
        {overview?.paused && <Badge tone="warn">paused</Badge>}
        {overview?.has_worker === false && (
          <Badge tone={overview.stats.pending ? "warn" : "idle"}>no worker</Badge>
        )}
      </>
    )}
    body={(overview) =>
      overview ? <Body overview={overview} app={app} /> : <p class="empty">No job has been added yet.</p>
    }
  />
);
