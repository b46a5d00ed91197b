// The least that Node can do to run commands on two slots: no log, no state, and with "sync", one synced write
// before each, as any queue needs that must not replay a command. Arguments: COUNT sync|plain COMMAND...
import { open } from "node:fs/promises";
import { nullDevice } from "../src/os/pipes.ts";
import { spawn } from "../src/os/spawn.ts";

const [count, mode, ...argv] = process.argv.slice(2);
const page = Buffer.alloc(4096);
await using file = await open("bare-runner.journal", "w");
await file.write(page);
await file.sync();

let left = Number(count);
async function slot() {
  while (left-- > 0) {
    if (mode === "sync") await file.write(page, 0, page.length, 0).then(() => file.datasync());
    await spawn({ argv, cwd: "/", env: process.env, fds: [0, 1, 2].map(nullDevice) }).ended;
  }
}
const began = performance.now();
await Promise.all([slot(), slot()]);
console.log(performance.now() - began);
