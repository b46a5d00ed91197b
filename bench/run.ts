// `npm run bench [NAME...]` runs every NAME.bench.ts here, or those named, one after another.
import { spawnSync } from "node:child_process";
import { globSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { basename, join } from "node:path";

const all = globSync("*.bench.ts", { cwd: import.meta.dirname }).map((file) => basename(file, ".bench.ts"));
const names = process.argv.length > 2 ? process.argv.slice(2) : all.toSorted();

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}`);
for (const name of names) {
  console.log(`\n${name}`);
  const { status } = spawnSync(process.execPath, [join(import.meta.dirname, `${name}.bench.ts`)], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
