import { Refusal } from "./refusal.ts";
import { labelOf, type Task } from "./tasks/task.ts";

const MAX_TASKS = 200_000;
const LONGEST_CYCLE_SHOWN = 12;

/** Tasks whose ids are unique, whose parents exist and which have no cycle. Nothing here recurses. */
export class Graph {
  /** Each after all its parents. */
  readonly tasks: Task[] = [];
  readonly #byId = new Map<number, Task>();
  readonly #children = new Map<number, Task[]>();

  constructor(listed: readonly Task[]) {
    if (listed.length > MAX_TASKS)
      throw new Refusal(listed[MAX_TASKS]!.where, `there are over ${MAX_TASKS} tasks`, "Split the batch");
    for (const task of listed) this.#add(task);
    for (const task of listed) this.#link(task);
    const waitingFor = new Map(listed.map((task) => [task, task.parents.length]));
    this.tasks = listed.filter(({ parents }) => parents.length === 0);
    for (const task of this.tasks) {
      waitingFor.delete(task);
      for (const child of this.childrenOf(task)) {
        const left = waitingFor.get(child)! - 1;
        waitingFor.set(child, left);
        if (left === 0) this.tasks.push(child);
      }
    }
    if (waitingFor.size > 0) throw this.#cycleAmong(new Set(waitingFor.keys()));
  }

  get(id: number): Task | undefined {
    return this.#byId.get(id);
  }

  readonly childrenOf = (task: Task): readonly Task[] => this.#children.get(task.id)!;
  readonly parentsOf = (task: Task): readonly Task[] => task.parents.map((id) => this.#byId.get(id)!);

  #add(task: Task): void {
    const first = this.#byId.get(task.id);
    if (first) {
      const wrong = `task ${task.id} is already defined at ${first.where}`;
      throw new Refusal(task.where, wrong, "Renumber or remove one of the two", "structure");
    }
    this.#byId.set(task.id, task);
    this.#children.set(task.id, []);
  }

  #link(task: Task): void {
    if (task.parents.length > 1) task.parents = [...new Set(task.parents)];
    for (const id of task.parents) {
      const siblings = this.#children.get(id);
      if (!siblings) {
        const wrong = `${labelOf(task)} has the parent ${id}, which does not exist`;
        throw new Refusal(task.where, wrong, "Name a task that does, or write -1 for none");
      }
      siblings.push(task);
    }
  }

  /** Each task that could not be placed has a parent that could not, so a walk upwards must come round. */
  #cycleAmong(stuck: Set<Task>): Refusal {
    const path = new Set<Task>();
    let [task] = stuck;
    for (; !path.has(task!); task = this.parentsOf(task!).find((parent) => stuck.has(parent)))
      path.add(task!);
    const ids = [...path].map(({ id }) => id);
    const cycle = ids.slice(ids.indexOf(task!.id));
    const shown =
      cycle.length > LONGEST_CYCLE_SHOWN ? [...cycle.slice(0, LONGEST_CYCLE_SHOWN), "..."] : cycle;
    const wrong = `${labelOf(task!)} is in a cycle: ${[...shown, task!.id].join(" needs ")}`;
    return new Refusal(task!.where, wrong, "Remove one of these parents");
  }
}

/** A task, and all that `step` leads to from it. */
export function reachable(from: Task, step: (task: Task) => readonly Task[]): Set<Task> {
  const found = new Set([from]);
  for (const task of found) for (const next of step(task)) found.add(next);
  return found;
}
