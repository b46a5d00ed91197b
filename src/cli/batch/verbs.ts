import type { Verbs } from "../command.ts";

export const verbs: Verbs<"batch"> = {
  run: {
    usage: "run [pyrunner's options]",
    summary: "run the tasks in the foreground; -r resumes, and `run -h` lists the rest",
    load: async () => (await import("./run.ts")).run,
  },
  graph: {
    usage: "graph [--json]",
    summary: "list the tasks in order, with their parents and their current or last states",
    load: async () => (await import("./graph.ts")).graph,
  },
};
