// What a run tells the user, as it goes and at its end.
import { formatDuration } from "../config/duration.ts";
import { LogReader, lastLines } from "../log/reader.ts";
import { elapsed } from "../os/wait.ts";
import type { Verdict } from "./attempt.ts";
import { clock } from "./ctllog.ts";
import type { Outcome } from "./record.ts";
import type { Settings } from "./settings.ts";
import { isBanner } from "./task-log.ts";
import { labelOf, LETTERS, type Task, type TaskState } from "./tasks/task.ts";

const EXCERPT_LINES = 10;
const MOST_DETAILED = 50;
const MOST_LISTED = 20;

export interface Screen {
  write(content: string | Uint8Array): void;
  /** On a terminal: shows one line below the rest, in place of the last one. "" takes it away. */
  status?(line: string): void;
  /** Makes a user's text safe for it, and perhaps coloured. */
  style(text: string, tone?: "green" | "yellow" | "red"): string;
  /** Undefined if nobody answers. */
  ask?(question: string): Promise<string | undefined>;
}

export const STATUS_WORDS: Record<Outcome, string> = {
  success: "SUCCESS",
  failure: "FAILURE",
  aborted: "ABORTED",
};

export const wentWrong = ({ state }: Task) => state === "failed" || state === "aborted";

export class Progress {
  readonly #screen: Screen;
  readonly #tasks: readonly Task[];
  readonly #settings: Settings;
  readonly #counts = Object.fromEntries(Object.keys(LETTERS).map((state) => [state, 0])) as Record<
    TaskState,
    number
  >;
  readonly #began = elapsed();
  #listed = "";

  constructor(screen: Screen, tasks: readonly Task[], settings: Settings) {
    this.#screen = screen;
    this.#tasks = tasks;
    this.#settings = settings;
    for (const { state } of tasks) this.#counts[state]++;
  }

  #print(line: string, tone?: "green" | "yellow" | "red"): void {
    if (!this.#settings.silent) this.#screen.write(`${this.#screen.style(line, tone)}\n`);
  }

  changed(task: Task, was: TaskState, verdict: Verdict | undefined): void {
    this.#counts[was]--;
    this.#counts[task.state]++;
    const took = () => formatDuration(task.elapsedMs);
    if (task.state === "completed" && !this.#screen.status)
      this.#print(`${labelOf(task)} completed in ${took()}`);
    else if (task.state === "aborted") this.#print(`${labelOf(task)} was aborted after ${took()}`, "red");
    else if (task.state === "failed") this.#print(`${labelOf(task)} ${task.failure} after ${took()}`, "red");
    else if (verdict?.state === "failed")
      this.#print(
        `${labelOf(task)} ${task.failure}; it runs again in ${formatDuration(task.retryWaitMs)}`,
        "yellow",
      );
  }

  #namesOf(state: TaskState): string {
    const names = this.#tasks
      .values()
      .filter((task) => task.state === state)
      .take(MOST_LISTED)
      .map(({ name }) => name)
      .toArray();
    return names.join(", ") + (this.#counts[state] > names.length ? ", ..." : "");
  }

  /** Called a few times a second. */
  refresh(): void {
    if (this.#settings.silent) return;
    const { completed, running, failed, skipped } = this.#counts;
    const listed =
      this.#settings.debug &&
      (["pending", "running", "failed"] as const)
        .map((state) => `${state}: ${this.#namesOf(state) || "none"}`)
        .join("; ");
    if (listed && listed !== this.#listed) this.#print((this.#listed = listed));
    const done = `${completed}/${this.#tasks.length - skipped} done`;
    this.#screen.status?.(
      `${done}, ${running} running, ${failed} failed, ${clock(elapsed() - this.#began)}  ${this.#namesOf("running")}`,
    );
  }

  summarise(outcome: Outcome): void {
    this.#screen.status?.("");
    const counts = Object.entries(this.#counts).flatMap(([state, count]) =>
      count ? `${count} ${state}` : [],
    );
    this.#print(`Final Status: ${STATUS_WORDS[outcome]}`, outcome === "success" ? "green" : "red");
    this.#print(`${counts.join(", ") || "No tasks"} in ${formatDuration(elapsed() - this.#began)}`);
    const wrong = this.#tasks.filter(wentWrong);
    wrong.forEach((task, index) => this.#describe(task, index < MOST_DETAILED));
    for (const { logfile } of this.#settings.dump_logs ? wrong : []) {
      if (!logfile) continue;
      this.#screen.write(`\n==> ${this.#screen.style(logfile)} <==\n`);
      using reader = new LogReader({ logfile }, Infinity);
      for (const chunk of reader.snapshot()) this.#screen.write(chunk);
    }
  }

  #describe(task: Task, inDetail: boolean): void {
    const { id, name, module, worker, logfile, failure } = task;
    if (inDetail) this.#print("");
    this.#print(`${labelOf(task)} ${failure ?? "was aborted"}`, "red");
    if (!inDetail) return;
    const facts = {
      ID: id,
      Name: name,
      Module: module,
      Worker: worker,
      Arguments: task.arguments.join(", "),
      "Log File": logfile,
    };
    for (const [label, value] of Object.entries(facts))
      if (value) this.#print(`  ${`${label}:`.padEnd(10)} ${value}`);
    const lines = logfile
      ? lastLines({ logfile }, EXCERPT_LINES + 1)
          .trimEnd()
          .split("\n")
          .slice(0, -1)
      : [];
    for (const line of lines.slice(lines.findLastIndex(isBanner) + 1)) this.#print(`  | ${line}`);
  }
}
