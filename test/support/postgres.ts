import { execFile } from "node:child_process";
import { chownSync, globSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./processes.ts";
import { requires } from "./requires.ts";

const run = promisify(execFile);
const initdb = globSync("/usr/lib/postgresql/*/bin/initdb").toSorted().at(-1);

/** Test options for whatever needs the server. */
export const needsPostgres = requires(initdb !== undefined, "Debian's postgresql");

export const PASSWORD = "pg-s3cret-word";

/** PostgreSQL refuses to run as root. */
async function account() {
  if (process.getuid() !== 0) return {};
  const id = async (flag) => Number((await run("id", [flag, "postgres"])).stdout);
  return { uid: await id("-u"), gid: await id("-g") };
}

export async function query(url, text, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** Starts a private cluster on loopback, with the server's default settings. Call `remove` when done. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "ctl-pg-"));
  const [data, passwordFile] = [join(folder, "data"), join(folder, "password")];
  const user = await account();
  writeFileSync(passwordFile, PASSWORD, { mode: 0o644 });
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const tool = (name, ...args) =>
    run(join(dirname(initdb), name), ["-D", data, ...args], { ...user, cwd: folder, env: { LC_ALL: "C" } });
  await tool("initdb", "-U", "ctl", "-E", "UTF8", "-A", "scram-sha-256", "--pwfile", passwordFile, "-N");

  const port = await freePort();
  const urlOf = (name) => `postgres://ctl:${PASSWORD}@127.0.0.1:${port}/${name}`;
  const options = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''`;
  let running = false;
  let databases = 0;
  const server = {
    port,
    async start() {
      await tool("pg_ctl", "start", "-w", "-l", join(folder, "log"), "-o", options);
      running = true;
    },
    /** `immediate` is a crash. */
    async stop(mode = "fast") {
      if (running) await tool("pg_ctl", "stop", "-w", "-m", mode);
      running = false;
    },
    async restart(mode) {
      await server.stop(mode);
      await server.start();
    },
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `test${++databases}`;
      await query(urlOf("postgres"), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    async remove() {
      await server.stop("immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

/**
 * One cluster for a test file: `const postgres = sharedPostgres(after)`, then `await postgres()` in any test.
 * It starts at its first use.
 */
export function sharedPostgres(after) {
  let starting;
  after(async () => (await starting)?.remove());
  return () => (starting ??= startPostgres());
}
