import { isFinished, minuteOf, tablesOfFormat1 } from "./tables.ts";

const tally = (name: string, event: string, row: "old" | "new") => `
  CREATE TRIGGER ctl_tally_${name} AFTER ${event} ON jobs WHEN ${isFinished(row)} BEGIN
    INSERT INTO ctl_tally (minute, status, count) VALUES (${minuteOf(row)}, ${row}.status, ${row === "new" ? 1 : -1})
    ON CONFLICT (minute, status, writer) DO UPDATE SET count = count + excluded.count;
  END;`;

/** Add a script for each new format, and never change an old one. */
export const migrations = (now: string) => [
  // AUTOINCREMENT, as an id that cleanup has freed must not come to mean another job.
  tablesOfFormat1({ id: "INTEGER PRIMARY KEY AUTOINCREMENT", now }) +
    tally("insert", "INSERT", "new") +
    tally("enter", "UPDATE OF status, finished_at, created_at", "new") +
    tally("leave", "UPDATE OF status, finished_at, created_at", "old") +
    tally("delete", "DELETE", "old"),
];
