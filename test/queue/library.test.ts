import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { onBothStores } from "../support/queue.ts";
import { ROOT, scratch } from "../support/scratch.ts";

function withProgram(ctl, source) {
  mkdirSync(ctl.path("node_modules"));
  symlinkSync(ROOT, ctl.path("node_modules/ctl"));
  ctl.write("app.mts", `import { openQueue } from "ctl";\n${source}`);
}

onBothStores("openQueue pushes, counts and cleans up, and never starts a loop", async (make) => {
  const ctl = await make("autostart = yes");
  withProgram(
    ctl,
    `const queue = await openQueue("q");
    const ids = [await queue.push("note", { n: 1 }, { key: "k" }), ...(await queue.pushMany([{ type: "note", key: "k" }, { type: "note", payload: { n: 2 } }]))];
    const refused = await queue.pushMany([{ type: "note" }, { type: "../x" }]).catch((error) => error.message);
    console.log(JSON.stringify([ids, await queue.stats(), await queue.cleanup(), refused]));
    await queue.close();`,
  );
  const { stdout, stderr } = await ctl.exec("node", ["app.mts"]);
  assert.equal(stderr, "");
  const [ids, stats, cleaned, refused] = JSON.parse(stdout);
  assert.deepEqual(
    [ids, stats, cleaned],
    [[1, 1, 2], { pending: 2, processing: 0, completed: 0, failed: 0 }, 0],
  );
  assert.match(refused, /not a job type/);
  assert.deepEqual(ctl.processes(), []);

  assert.equal((await ctl.exec("node", ["app.mts"], { env: { JOBS_ENABLED: "0" } })).code, 0);
  assert.deepEqual(ctl.lines("notes"), ["1", "undefined", "2"]);
});

test("the library has types", async (t) => {
  const ctl = scratch(t);
  withProgram(ctl, `const id: string = await (await openQueue("q.db")).push("note", {}, { delay: "5m" });`);
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "esnext", "app.mts"];
  const { stdout } = await ctl.exec(join(ROOT, "node_modules/.bin/tsc"), options);
  assert.match(
    stdout,
    /^app\.mts\(2,7\): error TS2322: Type 'number' is not assignable to type 'string'\.\n$/,
  );
});
