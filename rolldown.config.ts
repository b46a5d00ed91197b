import { defineConfig } from "rolldown";
import { nodeBundle } from "./.config/node-bundle.ts";

const pageBundle = defineConfig({
  input: "src/dashboard/page/main.tsx",
  platform: "browser",
  tsconfig: "src/dashboard/page/tsconfig.json",
  // The page shares formatters with the command line, whose files also import what a browser has not.
  external: [/^node:/],
  treeshake: { moduleSideEffects: false },
  output: { file: "dist/dashboard.js", minify: true },
});

// In this order, as the first empties dist/.
export default defineConfig([nodeBundle, pageBundle]);
