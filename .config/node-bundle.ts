import { cpSync, globSync, rmSync, symlinkSync } from "node:fs";
import { basename, resolve } from "node:path";
import { defineConfig } from "rolldown";
import manifest from "../package.json" with { type: "json" };
import { compile } from "../src/cli/code-cache.ts";

// Resolving a package costs a command over a millisecond, so the small ones on hot paths go in the bundle.
const BUNDLED = ["ini", "ps-list", "signal-exit", "unbash"];
const external = Object.keys(manifest.dependencies)
  .filter((name) => !BUNDLED.includes(name))
  .map((name) => new RegExp(`^${name}(/|$)`));

// NAME.entry.ts becomes dist/NAME.cjs, and what any `assets` folder holds is copied into dist/.
const entries = globSync("src/**/*.entry.ts").map((path) => [basename(path, ".entry.ts"), path]);

// Each file loaded costs a third of a millisecond, so what the common commands always need comes in three.
const GROUPS = [
  {
    name: "base",
    priority: 3,
    test: /src\/(errors|install|os\/(files|folders|hash|platform|processes|tree|wait)|config\/(values|duration)|log\/(paths|reader)|loop\/(status|saved|channel)|control\/(find|status|start|stop)|cli\/(print|style|launcher|arguments|status|tail|kill))\.ts$/,
  },
  { name: "config", priority: 2, test: /src\/config\/load\.ts$/ },
  {
    name: "loop",
    priority: 1,
    test: /src\/(loop\/(loop|process)|service\/service|control\/(claim|boot-record))\.ts$/,
  },
];

export const nodeBundle = defineConfig({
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
    codeSplitting: { groups: GROUPS },
    comments: { legal: true },
  },
  plugins: [
    {
      name: "assets",
      writeBundle() {
        for (const folder of globSync("src/**/assets")) cpSync(folder, "dist", { recursive: true });
        for (const file of globSync("dist/*.cjs")) compile(resolve(file));
        rmSync("dist/node", { force: true });
        symlinkSync(process.execPath, "dist/node");
      },
    },
  ],
});
