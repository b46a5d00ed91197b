import { type ProcessInfo, type ProcessTable, processTable } from "../os/processes.ts";
import { elapsed } from "../os/wait.ts";

interface Sample {
  cpuMs: number;
  at: number;
  percent: number;
}

/** The kernel counts in steps of 10 ms, so a shorter span would be mostly noise. */
const SHORTEST_SPAN_MS = 400;

/** CPU use since the last look, where `ps` averages over a process's life. The first look gives that average. */
export class CpuMeter {
  #samples = new Map<string, Sample>();

  /** A table for one look at every app. Processes that it is not asked about are forgotten. */
  async table(): Promise<ProcessTable> {
    const [table, before] = [await processTable(), this.#samples];
    const samples = (this.#samples = new Map());
    const percentOf = ({ pid, start, cpuMs, cpu }: ProcessInfo) => {
      if (cpuMs === undefined) return cpu();
      const [key, at] = [`${pid} ${start}`, elapsed()];
      const last = before.get(key);
      const sample =
        last && at - last.at < SHORTEST_SPAN_MS
          ? last
          : { cpuMs, at, percent: last ? (100 * (cpuMs - last.cpuMs)) / (at - last.at) : cpu() };
      samples.set(key, sample);
      return sample.percent;
    };
    return {
      ...table,
      get(pid) {
        const info = table.get(pid);
        return info && { ...info, cpu: () => percentOf(info) };
      },
    };
  }
}
