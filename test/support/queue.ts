import { DatabaseSync } from "node:sqlite";
import { after, test } from "node:test";
import { needsPostgres, query, sharedPostgres } from "./postgres.ts";
import { scratch } from "./scratch.ts";
import { until } from "./until.ts";

export const postgres = sharedPostgres(after);

export const HANDLERS = {
  "handlers/note.ts": `import { appendFileSync } from "node:fs";
export default (payload: { n?: number }) => appendFileSync("notes", \`\${payload.n}\\n\`);`,
  "handlers/hold.mjs": `import { appendFileSync, existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
export default async ({ until = "go" }, { id }) => {
  appendFileSync("held", \`\${process.pid}\\n\`);
  while (!existsSync(until)) await setTimeout(10);
  console.log("released", id);
};`,
};

/** A scratch folder with a queue named `q`. */
export async function queueScratch(t, store, cfg = "", files = {}) {
  const database = store === "sqlite" ? "q.db" : await (await postgres()).createDatabase();
  const ctl = scratch(t, {
    "q.cfg": `kind = queue\ndatabase = ${database}\nretry_delay = 20ms\n${cfg}`,
    ...HANDLERS,
    ...files,
  });
  const list = async () => JSON.parse(await ctl("q", "list", "--json"));
  return Object.assign(ctl, {
    database: store === "sqlite" ? ctl.path(database) : database,
    q: async (...args) => (await ctl("q", ...args)).trim(),
    list,
    job: async (id) => (await list()).find((job) => job.id === Number(id)),
    stats: async () => JSON.parse(await ctl("q", "stats", "--json")),
    untilJob: (id, status, timeoutMs) =>
      until(
        `job ${id} is ${status}`,
        () => ctl.job(id),
        (job) => job?.status === status,
        timeoutMs,
      ),
    async whileLocked(action) {
      using connection = store === "sqlite" ? new DatabaseSync(ctl.database, { timeout: 10_000 }) : undefined;
      connection?.exec("BEGIN IMMEDIATE");
      await action();
    },
    /** As another program would. */
    async sql(text) {
      if (store !== "sqlite") return query(database, text);
      using connection = new DatabaseSync(ctl.database, { timeout: 10_000 });
      return connection.prepare(text).all();
    },
  });
}

/** Runs a test on each store. `body` gets the function that makes its scratch folder. */
export function onBothStores(name, body) {
  for (const store of ["sqlite", "postgres"]) {
    test(`${name} (${store})`, store === "sqlite" ? {} : needsPostgres, (t) =>
      body((cfg, files) => queueScratch(t, store, cfg, files), store, t),
    );
  }
}

export const payloadLines = (count) => Array.from({ length: count }, (_, n) => `{"n":${n}}\n`).join("");
