import type { JobOverview } from "../../jobs/overview.ts";
import type { ListedApp } from "../catalog.ts";
import { isUp } from "./apps.tsx";
import { Badge, Blank, Card, Rest, span, Tally, type Tone, When } from "./parts.tsx";

const MAX_ROWS = 200;

const TONES = {
  broken: "bad",
  failed: "bad",
  interrupted: "warn",
  running: "busy",
  ok: "good",
  "not run": "idle",
} satisfies Record<string, Tone>;

const stateOf = (job: JobOverview): keyof typeof TONES =>
  job.problem ? "broken" : job.running_since ? "running" : (job.result ?? "not run");

const troubleOf = (job: JobOverview) =>
  job.problem ?? (job.result === "ok" ? job.error : (job.error ?? job.reason));

function NextRun({ job, app }: { job: JobOverview; app: ListedApp }) {
  if (job.problem) return <Blank />;
  if (job.next_due && Date.parse(job.next_due) > Date.now()) return <When at={job.next_due} />;
  return <>{job.next_due ? "due" : isUp(app) ? "next pass" : <Blank />}</>;
}

function Row({ job, app }: { job: JobOverview; app: ListedApp }) {
  const [state, trouble] = [stateOf(job), troubleOf(job)];
  return (
    <tr>
      <th scope="row">
        <span class="name" title={job.path}>
          {job.job}
        </span>
        {trouble && <div class="problem">{trouble}</div>}
      </th>
      <td class="state">
        <Badge tone={TONES[state]}>{state}</Badge>
      </td>
      <td class="number" data-label="Last run">
        <When at={job.running_since ?? job.last_run} />
      </td>
      <td class="number" data-label="Took">
        {job.duration_ms === null || job.running_since ? <Blank /> : span(job.duration_ms)}
      </td>
      <td class="number" data-label="Next run">
        <NextRun job={job} app={app} />
      </td>
    </tr>
  );
}

function Table({ jobs, app }: { jobs: JobOverview[]; app: ListedApp }) {
  if (jobs.length === 0) return <p class="empty">There is no .job file in its folders.</p>;
  const troubledFirst = jobs.toSorted((a, b) => Number(!troubleOf(a)) - Number(!troubleOf(b)));
  return (
    <div class="scrolls" role="group" aria-label={`Jobs of ${app.app}`}>
      <table>
        <thead>
          <tr>
            <th scope="col">Job</th>
            <th scope="col">Result</th>
            {["Last run", "Took", "Next run"].map((title) => (
              <th key={title} scope="col" class="number">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {troubledFirst.slice(0, MAX_ROWS).map((job) => (
            <Row key={`${job.job} ${job.path}`} job={job} app={app} />
          ))}
        </tbody>
      </table>
      <Rest hidden={jobs.length - MAX_ROWS} command={`ctl ${app.app} list`} />
    </div>
  );
}

export const PeriodicCard = ({ app }: { app: ListedApp }) => (
  <Card<JobOverview[]>
    app={app}
    aside={(jobs) => <Tally states={jobs.map(stateOf)} tones={TONES} />}
    body={(jobs) => <Table jobs={jobs} app={app} />}
  />
);
