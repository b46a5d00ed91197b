import type { Verbs } from "../command.ts";

export const verbs: Verbs<"jobs"> = {
  run: {
    usage: "run [bgproc's flags] [DIR...]",
    summary: "run the jobs that are due, once, in the foreground; `run -h` lists the flags",
    load: async () => (await import("./run.ts")).run,
  },
  list: {
    usage: "list [--json]",
    summary: "show each job's last run, its result and when it is next due",
    load: async () => (await import("./list.ts")).list,
  },
  force: {
    usage: "force JOB",
    summary: "run a job now, due or not",
    load: async () => (await import("./run.ts")).force,
  },
  log: {
    usage: "log JOB [-n N]",
    summary: "print the output of a job's runs, or its last N lines",
    load: async () => (await import("./log.ts")).log,
  },
};
