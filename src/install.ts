import { dirname, join } from "node:path";

// This file lies one folder below the root, both as source and in the bundle.
export const installRoot = dirname(import.meta.dirname);

/** A bundled entry point, such as `ctl`. */
export const bundled = (entry: string) => join(installRoot, "dist", `${entry}.cjs`);

/** Holds the `pyrunner` package. */
export const pythonFolder = join(installRoot, "dist", "python");

export const launcherPath = join(installRoot, "bin", "ctl");
