import { load } from "./code-cache.ts";

load(process.argv[2] === "--resume" ? "./takeover.cjs" : "./main.cjs");
