// Dealing with a run whose runner was killed, or whose machine went down.
import { bootId } from "../os/processes.ts";
import { endStrays } from "../run/strays.ts";
import { abandonedRun, FlightFile, flights } from "./flight.ts";
import { readRecord, writeRecord } from "./records.ts";
import { undoClaim } from "./stamps.ts";

export interface Recovery {
  graceMs: number;
  note(text: string): void;
}

/** Ends its processes, makes it due again, and records that it was interrupted. */
export async function settle(file: FlightFile, { graceMs, note }: Recovery): Promise<void> {
  const flight = file.unsettled;
  if (!flight) return;
  if (flight.runner.boot === bootId())
    await endStrays({ owner: flight.owner, tagged: (tag) => tag === flight.tag }, graceMs);
  flight.claims.toReversed().forEach(undoClaim);
  if (flight.isRun) {
    const record = readRecord(flight.record);
    writeRecord(flight.record, { ...record, runs: [...record.runs, abandonedRun(flight)] });
    note(`job ${flight.name} was interrupted, and is due again`);
  }
  file.unsettled = undefined;
}

/** Comes before a pass, as the stamps of an abandoned run would make its job look done. */
export async function settleAbandoned(recovery: Recovery): Promise<void> {
  const abandoned = flights().filter((each) => each.abandoned);
  await Promise.all(
    abandoned.map(async ({ path }) => {
      using file = FlightFile.take(path);
      if (file) await settle(file, recovery);
    }),
  );
}
