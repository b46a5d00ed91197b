import { totalmem } from "node:os";
import psList from "ps-list";
import { isLinux } from "./platform.ts";
import { type ProcessTable, residentBytes, tableOf } from "./processes.ts";

/** Every process at once, from `ps`: for the table of all apps, and for systems with no /proc. */
export async function psTable(): Promise<ProcessTable> {
  return tableOf(
    (await psList()).map((row) => ({
      pid: row.pid,
      parent: row.ppid,
      group: 0,
      session: 0,
      name: row.name,
      start: String(row.startTime?.getTime()),
      cpu: () => row.cpu ?? 0,
      // ps gives tenths of a percent of all memory, which rounds a small app down to nothing.
      get memory() {
        return isLinux ? residentBytes(row.pid) : Math.round(((row.memory ?? 0) / 100) * totalmem());
      },
    })),
  );
}
