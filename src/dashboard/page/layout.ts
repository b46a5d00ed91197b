// Where each task of a graph is drawn: in columns from left to right, each after all that it waits for.

export const NODE = { width: 148, height: 42 };
const COLUMN_GAP = 40;
const ROW_GAP = 12;
/** The room for an edge that passes through a column. */
const LANE_HEIGHT = 2;

export interface Vertex {
  id: number;
  parents: readonly number[];
}

/** A task, or one column's stretch of the edges that leave a task further left. */
interface Slot {
  task: number | undefined;
  sources: Slot[];
  x: number;
  /** Of its middle. */
  y: number;
}

const heightOf = (slot: Slot) => (slot.task === undefined ? LANE_HEIGHT : NODE.height);
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / (values.length || 1);

/** `tasks` must come in an order that puts each after those that it waits for. */
function intoColumns(tasks: readonly Vertex[]): Slot[][] {
  const columns: Slot[][] = [];
  /** For each task, its own slot and then its lane's, by column. */
  const trails = new Map<number, { first: number; slots: Slot[] }>();
  function add(column: number, task: number | undefined, sources: Slot[]): Slot {
    const slot = { task, sources, x: column * (NODE.width + COLUMN_GAP), y: 0 };
    (columns[column] ??= []).push(slot);
    return slot;
  }
  for (const { id, parents } of tasks) {
    const before = parents.flatMap((each) => trails.get(each) ?? []);
    const column = Math.max(0, ...before.map(({ first }) => first + 1));
    const sources = before.map(({ first, slots }) => {
      while (first + slots.length < column) slots.push(add(first + slots.length, undefined, slots.slice(-1)));
      return slots[column - 1 - first]!;
    });
    trails.set(id, { first: column, slots: [add(column, id, sources)] });
  }
  return columns;
}

/** Puts each slot as near as it can be to the middle of its sources, which keeps crossings few. */
function stack(column: Slot[]): void {
  const wished = new Map(column.map((slot) => [slot, mean(slot.sources.map(({ y }) => y))]));
  let floor = -Infinity;
  for (const slot of column.toSorted((a, b) => wished.get(a)! - wished.get(b)!)) {
    slot.y = Math.max(wished.get(slot)!, floor + heightOf(slot) / 2);
    floor = slot.y + heightOf(slot) / 2 + ROW_GAP;
  }
  const drift = mean(column.map((slot) => slot.y - wished.get(slot)!));
  for (const slot of column) slot.y = Math.round(slot.y - drift);
}

function pathInto({ sources, task, x, y }: Slot): string {
  const bend = x - COLUMN_GAP / 2;
  const curves = sources.map(
    (from) => `M${x - COLUMN_GAP} ${from.y}C${bend} ${from.y} ${bend} ${y} ${x} ${y}`,
  );
  if (curves.length === 0) return "";
  return curves.join("") + (task === undefined ? `h${NODE.width}` : "m-5 -3.5l5 3.5l-5 3.5");
}

export function layOut(tasks: readonly Vertex[]) {
  const columns = intoColumns(tasks);
  columns.forEach(stack);
  const slots = columns.flat();
  const top = slots.reduce((least, slot) => Math.min(least, slot.y - heightOf(slot) / 2), 0);
  const bottom = slots.reduce((most, slot) => Math.max(most, slot.y + heightOf(slot) / 2), 0);
  for (const slot of slots) slot.y -= top;
  const places = slots.flatMap(({ task, x, y }) =>
    task === undefined ? [] : [[task, { x, y: y - NODE.height / 2 }] as const],
  );
  return {
    width: Math.max(0, columns.length * (NODE.width + COLUMN_GAP) - COLUMN_GAP),
    height: bottom - top,
    /** Each task's top left corner. */
    places: new Map(places),
    /** Every edge, as one SVG path. */
    edges: slots.map(pathInto).join(""),
  };
}
