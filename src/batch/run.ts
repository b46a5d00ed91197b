// One run of a job, from its lock to its record.
import { Problem } from "../errors.ts";
import type { Context } from "../loop/kind.ts";
import { identify } from "../os/processes.ts";
import { onAbort } from "../os/wait.ts";
import { mailResult, putLogsAway, wantsMail } from "./aftermath.ts";
import { type Python, startAttempt, type Workplace } from "./attempt.ts";
import { Checkpoints } from "./ctllog.ts";
import { Engine } from "./engine.ts";
import type { Graph } from "./graph.ts";
import { isResumed, type Job, planOf, taskEnvironment } from "./job.ts";
import { Progress, type Screen } from "./progress.ts";
import { type Outcome, type RunRecord, writeRecord } from "./record.ts";
import { plainValue, SharedContext } from "./shared-context.ts";
import { isSettled, type Task } from "./tasks/task.ts";

/** For the signal files, the screen and the sync of the state. No task waits for it. */
const TICK_MS = 200;

/** A project's own Python script, which has hooks and may replace the mail. */
export interface Driver {
  python: Python;
  shared: SharedContext;
  /** Gives the job as the hooks have left it. */
  open(resumed: boolean, tasks: readonly Task[]): Promise<Job>;
  close(outcome: Outcome, tasks: readonly Task[]): Promise<void>;
  /** False if it has no plug-in for that. */
  notify(): Promise<boolean>;
}

export interface RunOptions {
  screen: Screen;
  driver?: Driver;
  byLoop?: boolean;
  /** Called once nothing can refuse the run. */
  onBegin?(count: number): void;
}

export interface Finish {
  outcome: Outcome;
  failed: Task[];
}

function outcomeOf(tasks: readonly Task[]): Outcome {
  if (tasks.every(isSettled)) return "success";
  return tasks.some(({ state }) => state === "aborted" || state === "pending") ? "aborted" : "failure";
}

async function runTasks(
  place: Workplace,
  job: Job,
  graph: Graph,
  progress: Progress,
  checkpoints: Checkpoints | undefined,
) {
  const { context, shared } = place;
  const { max_procs: limit, time_between_tasks: gap } = job.settings;
  let hooks: Promise<unknown> = Promise.resolve();
  let unsynced = false;
  const engine = new Engine(graph, {
    limit: limit > 0 ? limit : Infinity,
    gapMs: gap * 1000,
    start: (task, attempt) => startAttempt(task, attempt, place),
    onChange(task, was, verdict) {
      if (task.state === "completed") shared.sync();
      checkpoints?.save(task);
      unsynced = true;
      progress.changed(task, was, verdict);
      if (task.state === "failed" && verdict?.state === "failed")
        hooks = hooks.then(() =>
          context.hook("on_failure", { job: task.name, exit: verdict.exit, reason: verdict.failure }),
        );
    },
  });
  const ticker = setInterval(() => {
    const signals = job.files.takeSignals();
    if (signals.includes("abort")) engine.abort();
    if (signals.includes("revive")) engine.revive();
    if (unsynced) checkpoints?.sync();
    unsynced = false;
    progress.refresh();
  }, TICK_MS);
  const forget = onAbort(context.stopping, () => engine.stop());
  try {
    const running = engine.run();
    progress.refresh();
    await running;
  } finally {
    forget();
    clearInterval(ticker);
    await hooks;
  }
}

/** All that must hold before the saved state may be touched. */
async function prepare(
  context: Context<"batch">,
  asked: Job,
  shared: SharedContext,
  { screen, driver }: RunOptions,
) {
  const { files, options } = asked;
  if (!options.allowDuplicates) files.lock();
  let graph = planOf(asked);
  const resumed = isResumed(asked);
  if (options.restart && !resumed)
    context.log.note("there is no saved state to resume, so this is a fresh run");
  if (files.tryLock()) {
    files.takeSignals();
    await files.endInterrupted(context.config().stop_timeout);
  }
  if (resumed) shared.restore(files.ctx);
  for (const [key, value] of Object.entries(options.cvar ?? {})) shared.set(key, plainValue(value));
  const { ask } = screen;
  if (options.interactive && ask) shared.ask = (key) => ask(`Please provide a value for '${key}': `);
  const failure = await context.hook("before_start");
  if (failure) throw new Problem(files.name, failure, "See its output");
  const job = driver ? { ...(await driver.open(resumed, graph.tasks)), files } : asked;
  if (driver) graph = planOf(job);
  return { job, graph, resumed };
}

export async function runJob(context: Context<"batch">, asked: Job, how: RunOptions): Promise<Finish> {
  const { screen, driver, byLoop = false } = how;
  const { files, fallback } = asked;
  const began = new Date();
  const shared = driver?.shared ?? new SharedContext();
  using cleanup = new DisposableStack();
  cleanup.defer(() => (shared.close(), files.unlock()));
  const { job, graph, resumed } = await prepare(context, asked, shared, how);
  const { settings } = job;
  const { tasks } = graph;

  if (!resumed && !settings.test_mode) files.removeState();
  if (!settings.test_mode) shared.keepIn(files.ctx);
  const checkpoints = settings.test_mode ? undefined : cleanup.use(new Checkpoints(files.ctllog, tasks));
  const record: RunRecord = {
    version: 1,
    runner: identify(process.pid)!,
    byLoop,
    started: began.toISOString(),
    ctllog: files.ctllog,
  };
  writeRecord(fallback.stateDir, record);
  how.onBegin?.(tasks.filter((task) => !isSettled(task)).length);

  const progress = new Progress(screen, tasks, settings);
  const python = driver?.python ?? { program: "python3", path: [] };
  const place = {
    context,
    shared,
    python,
    env: taskEnvironment(job),
    workerDir: settings.worker_dir,
    tagOf: (task: Task) => files.tagOf(task),
  };
  await runTasks(place, job, graph, progress, checkpoints);

  const outcome = outcomeOf(tasks);
  const ending = { outcome, began, tasks };
  screen.status?.("");
  await driver?.close(outcome, tasks);
  progress.summarise(outcome);
  if (wantsMail(job, outcome) && !(await driver?.notify())) await mailResult(context, job, ending);
  const zip = await putLogsAway(context, job, ending);
  if (zip && !settings.silent)
    screen.write(`${outcome === "success" ? "" : "\n"}The logs are in ${screen.style(zip)}\n`);

  const stopped = outcome === "aborted" && context.stopping.aborted;
  const results = tasks.map(({ id, name, state, elapsedMs, logfile, failure }) => ({
    id,
    name,
    state,
    elapsedMs: Math.round(elapsedMs),
    logfile,
    failure,
  }));
  writeRecord(fallback.stateDir, {
    ...record,
    end: { at: new Date().toISOString(), outcome, stopped, zip, results },
  });
  if (outcome === "success" && !settings.test_mode)
    files.removeState({ keepContext: job.options.preserveContext !== undefined });
  await context.hook("after_stop", { exit: outcome === "success" ? 0 : 1, reason: outcome });
  return { outcome, failed: tasks.filter(({ state }) => state === "failed") };
}
