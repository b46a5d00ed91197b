import { cpSync, globSync, rmSync, symlinkSync } from "node:fs";
import { basename } from "node:path";
import { defineConfig } from "rolldown";
import manifest from "./package.json" with { type: "json" };

// Resolving a package costs a command over a millisecond, so the small ones on hot paths go in the bundle.
const BUNDLED = ["ini", "ps-list", "signal-exit", "unbash"];
const external = Object.keys(manifest.dependencies)
  .filter((name) => !BUNDLED.includes(name))
  .map((name) => new RegExp(`^${name}(/|$)`));

// NAME.entry.ts becomes dist/NAME.cjs, and what any `assets` folder holds is copied into dist/.
const entries = globSync("src/**/*.entry.ts").map((path) => [basename(path, ".entry.ts"), path]);

export default defineConfig({
  input: Object.fromEntries(entries),
  platform: "node",
  external,
  // CommonJS, because loading an ES module costs several milliseconds more.
  output: {
    dir: "dist",
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    cleanDir: true,
    comments: { legal: true },
  },
  plugins: [
    {
      name: "assets",
      writeBundle() {
        for (const folder of globSync("src/**/assets")) cpSync(folder, "dist", { recursive: true });
        rmSync("dist/node", { force: true });
        symlinkSync(process.execPath, "dist/node");
      },
    },
  ],
});
