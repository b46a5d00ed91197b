import type { Verbs } from "../command.ts";

const adding = () => import("./add.ts");
const listing = () => import("./list.ts");
const waiting = () => import("./wait.ts");
const managing = () => import("./manage.ts");

export const verbs: Verbs<"queue"> = {
  add: {
    usage: "add [OPTIONS] [--env NAME] -- COMMAND... | --from FILE",
    summary:
      "queue a command, and print its id. OPTIONS: --priority N, --after ID, --delay D, --attempts N,\n      --timeout D, --key K, --wait. A FILE, or - for stdin, holds one shell line or payload a line",
    load: async () => (await adding()).add,
  },
  push: {
    usage: "push TYPE [JSON | --from FILE] [OPTIONS]",
    summary: "queue a job for handlers/TYPE, and print its id",
    load: async () => (await adding()).push,
  },
  list: {
    usage: "list [--status STATUS] [--type TYPE] [-n N] [--json]",
    summary: "show the newest jobs",
    load: async () => (await listing()).list,
  },
  stats: {
    usage: "stats [--json]",
    summary: "count the jobs in each state",
    load: async () => (await listing()).stats,
  },
  log: { usage: "log ID [-n N]", summary: "print a job's output", load: async () => (await waiting()).log },
  follow: {
    usage: "follow ID",
    summary: "print a job's output until it ends",
    load: async () => (await waiting()).follow,
  },
  wait: {
    usage: "wait [ID...]",
    summary: "wait for these jobs, or for all; exit 1 if one of them failed",
    load: async () => (await waiting()).wait,
  },
  retry: { usage: "retry ID", summary: "run a failed job again", load: async () => (await managing()).retry },
  cancel: {
    usage: "cancel ID",
    summary: "drop a job that waits, or stop one that runs",
    load: async () => (await managing()).cancel,
  },
  pause: { usage: "pause", summary: "let no worker start a job", load: async () => (await managing()).pause },
  resume: { usage: "resume", summary: "undo a pause", load: async () => (await managing()).resume },
  clean: {
    usage: "clean [--days N]",
    summary: "delete the jobs that finished over N days ago, with their logs",
    load: async () => (await managing()).clean,
  },
  work: {
    usage: "work [--daemon] [--max-jobs=N] [--sleep=S]",
    summary: "be a worker in the foreground; without --daemon, until no job is ready",
    load: async () => (await import("./work.ts")).work,
  },
};
