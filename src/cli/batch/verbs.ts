import type { Verbs } from "../command.ts";

export const verbs: Verbs<"batch"> = {
  graph: {
    usage: "graph [--json]",
    summary: "list the tasks in order, with their parents and their current or last states",
    load: async () => (await import("./graph.ts")).graph,
  },
};
