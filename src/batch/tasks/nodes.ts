// Tasks given by keywords: those of a JSON process file, and a driver's calls of `add_node`.
import { closest } from "../../config/suggest.ts";
import { duration, readValue } from "../../config/values.ts";
import { reasonOf } from "../../errors.ts";
import { Refusal } from "../refusal.ts";
import { readAttempts, readId } from "./list.ts";
import {
  checkedTask,
  expandVariables,
  logPath,
  stateOfLetter,
  type Surroundings,
  type Task,
} from "./task.ts";

export interface Node {
  where: string;
  keys: Record<string, unknown>;
}

const ROOT = "PyRunnerRootNode";
const KEYS = `name module worker logfile id dependencies named_deps arguments argv max_attempts retries
  retry_wait_time timeout status`.split(/\s+/);

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The names under `tasks`, with their lines. JSON.parse hides a repeat, and puts numbers first. */
function* taskNames(content: string): Generator<{ name: string; line: number }> {
  let [depth, line, section, text] = [0, 1, "", ""];
  for (const [token] of content.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:\n]/g)) {
    if (token === "\n") line++;
    else if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    else if (token !== ":") text = token;
    else if (depth === 1) section = JSON.parse(text);
    else if (depth === 2 && section === "tasks") yield { name: JSON.parse(text), line };
  }
}

export function parseNodes(file: string, content: string): Node[] {
  let tasks: unknown;
  try {
    tasks = JSON.parse(content)?.tasks;
  } catch (error) {
    const [, reason, line] = /^(.*?)(?: in JSON.*line (\d+).*|, [."].*)?$/s.exec(reasonOf(error))!;
    throw new Refusal(line ? `${file}:${line}` : file, `this is not JSON (${reason})`, "Correct it");
  }
  const shape = 'Write {"tasks": {"NAME": {"module": ..., "worker": ...}}}';
  if (!isRecord(tasks)) throw new Refusal(file, "there is no `tasks` object", shape);
  const lines = new Map<string, number>();
  return Array.from(taskNames(content), ({ name, line }) => {
    const where = `${file}:${line}`;
    const keys = Object.hasOwn(tasks, name) ? tasks[name] : undefined;
    if (lines.has(name)) {
      const wrong = `\`${name}\` is already defined on line ${lines.get(name)}`;
      throw new Refusal(where, wrong, "Rename or remove one of the two", "structure");
    }
    if (!isRecord(keys)) throw new Refusal(where, `\`${name}\` is not an object`, shape);
    lines.set(name, line);
    return { where, keys: { ...keys, name } };
  });
}

function readNode({ where, keys }: Node, nextId: number, surroundings: Surroundings) {
  for (const key of Object.keys(keys)) {
    const meant = !KEYS.includes(key) && closest(key.trim().toLowerCase(), KEYS);
    if (meant) throw new Refusal(where, `\`${key}\` is not a key of a task`, `Write \`${meant}\``);
  }
  const textOf = (key: string, value: unknown) => {
    if (typeof value === "object" || `${value}`.includes("\0"))
      throw new Refusal(
        where,
        `\`${key}\` holds something other than text or a number`,
        "Write it as a string",
      );
    return expandVariables(`${value}`, surroundings, where);
  };
  const text = (key: string) => ((keys[key] ?? null) === null ? undefined : textOf(key, keys[key]));
  const list = (key: string) =>
    (keys[key] ?? null) === null ? undefined : [keys[key]].flat().map((item) => textOf(key, item));
  const read = <T>(key: string, reader: (text: string) => T, value = text(key)) =>
    value === undefined || value.includes("$ENV{")
      ? undefined
      : readValue(where, `${key} = ${value}`, () => reader(value));

  const state = stateOfLetter(text("status") ?? "P");
  if (!state) throw new Refusal(where, `\`${keys.status}\` is not a status`, "Write P, C or N");
  const dependencies = (list("dependencies") ?? []).filter((name) => name !== ROOT);
  const byId = keys.named_deps === false;
  const task = checkedTask({
    id: read("id", readId) ?? nextId,
    name: text("name")?.trim() ?? "",
    where,
    parents: byId ? dependencies.flatMap((id) => (id === "-1" ? [] : (read("id", readId, id) ?? []))) : [],
    attempts: (read("max_attempts", readAttempts) ?? read("retries", readAttempts)) || 1,
    retryWaitMs: read("retry_wait_time", duration) ?? 0,
    timeoutMs: read("timeout", duration) || undefined,
    module: text("module")?.trim() ?? "",
    worker: text("worker")?.trim() ?? "",
    arguments: list("arguments") ?? list("argv") ?? [],
    logfile: logPath(text("logfile")?.trim(), surroundings),
    state,
    elapsedMs: 0,
  });
  return { task, parentNames: byId ? [] : dependencies };
}

/** `earlier`, then a task for each node. A node may name any of them as its parent. */
export function withNodes(
  earlier: readonly Task[],
  nodes: readonly Node[],
  surroundings: Surroundings,
): Task[] {
  let lastId = earlier.reduce((highest, { id }) => Math.max(highest, id), 0);
  const added = nodes.map((node) => {
    const each = readNode(node, lastId + 1, surroundings);
    lastId = Math.max(lastId, each.task.id);
    return each;
  });
  const tasks = [...earlier, ...added.map(({ task }) => task)];
  const byName = Map.groupBy(added.length > 0 ? tasks : [], ({ name }) => name);
  for (const { task, parentNames } of added) {
    for (const name of parentNames) {
      const [parent, other] = byName.get(name.trim()) ?? [];
      if (!parent)
        throw new Refusal(task.where, `its parent \`${name}\` does not exist`, "Name a task that does");
      if (other) throw new Refusal(task.where, `two tasks are named \`${name}\``, "Rename one of them");
      task.parents.push(parent.id);
    }
  }
  return tasks;
}
