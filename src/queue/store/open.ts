import { join } from "node:path";
import { isServer } from "../../config/kinds/queue.ts";
import { Problem } from "../../errors.ts";
import { ctlHome } from "../../os/folders.ts";
import type { Database, Query, Store } from "./database.ts";
import { Sqlite } from "./sqlite.ts";

/** How many migrations each dialect has. */
const FORMAT = 1;

interface Marker {
  format: number;
  /** Tells this queue from an earlier one in the same place, whose ids it uses again. */
  name: string;
}

export const randomName = () => Math.random().toString(36).slice(2).padEnd(11, "0");

/** Undefined for a database that has no queue yet. Throws for one that must be left alone. */
async function readMarker(database: Database, query: Query): Promise<Marker | undefined> {
  const tables = (await query<{ name: string }>(database.sql.tables)).map(({ name }) => name);
  if (!tables.includes("ctl_queue")) {
    if (!tables.includes("jobs")) return undefined;
    const another = database.shared ? "add `?schema=NAME` to the URL" : "rename that table";
    throw new Problem(
      database.name,
      "it has a `jobs` table that ctl did not make, and which ctl leaves alone",
      `Name another database, or ${another}`,
    );
  }
  const [marker] = await query<Marker>("SELECT format, name FROM ctl_queue");
  if (marker && marker.format > FORMAT)
    throw new Problem(database.name, `a newer ctl wrote this queue (format ${marker.format})`, "Upgrade ctl");
  return marker;
}

const migrate = (database: Database, migrations: readonly string[]) =>
  database.transaction(async (query, script) => {
    await query(database.sql.exclude);
    const found = await readMarker(database, query);
    for (const migration of migrations.slice(found?.format ?? 0)) await script(migration);
    const marker = { format: FORMAT, name: found?.name ?? randomName() };
    if (found) await query("UPDATE ctl_queue SET format = $1", FORMAT);
    else await query("INSERT INTO ctl_queue (format, name) VALUES ($1, $2)", FORMAT, marker.name);
    return marker;
  });

/** Opens a SQLite file or a PostgreSQL URL, and makes or upgrades the queue's tables. Starts nothing. */
export async function openStore(location: string): Promise<Store> {
  const database: Database = isServer(location)
    ? new (await import("./postgres.ts")).Postgres(location)
    : new Sqlite(location);
  try {
    let marker = await readMarker(database, database.read);
    await database.adopt();
    if (marker?.format !== FORMAT) marker = await migrate(database, await database.sql.migrations());
    const folder = join(database.shared ? join(ctlHome(), "queues") : `${database.name}-files`, marker.name);
    return Object.assign(database, { folder, [Symbol.asyncDispose]: () => database.close() });
  } catch (error) {
    await database.close();
    throw error;
  }
}
