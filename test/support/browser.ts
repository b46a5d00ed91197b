import { spawnSync } from "node:child_process";
import { chromium } from "playwright-core";
import { requires } from "./requires.ts";

const executablePath = spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim();

export const needsChromium = requires(executablePath !== "", "Debian's chromium");

export const launchBrowser = () => chromium.launch({ executablePath, args: ["--disable-quic"] });
