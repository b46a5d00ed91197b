import { defineConfig } from "rolldown";
import { nodeBundle } from "./.config/node-bundle.ts";

export default defineConfig([nodeBundle]);
