import type { LinkedCommand } from "./command.ts";

/** The other programs that ctl stands in for, when it is called by their names. */
export const LINKED: Record<string, () => Promise<LinkedCommand>> = {
  evry: async () => (await import("./jobs/evry.ts")).evry,
  bgproc: async () => (await import("./jobs/bgproc.ts")).bgproc,
  bgproc_on_machine: async () => (await import("./jobs/bgproc-on-machine.ts")).bgprocOnMachine,
  on_machine: async () => (await import("./jobs/on-machine.ts")).onMachine,
  qme: async () => (await import("./queue/qme.ts")).qme,
  pyrunner: async () => (await import("./batch/pyrunner.ts")).pyrunner,
};
