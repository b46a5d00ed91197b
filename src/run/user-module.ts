// Loading a user's .ts, .js or .mjs file. Only a process that is there to run users' code should do it.
import { readFileSync, realpathSync } from "node:fs";
import { enableCompileCache, registerHooks, stripTypeScriptTypes } from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { ignoring } from "../errors.ts";
import { makePrivateFolder } from "../os/files.ts";
import { ctlHome } from "../os/folders.ts";

export const MODULE_EXTENSIONS = [".ts", ".js", ".mjs", ".mts", ".cjs"];

const PACKAGES = "/node_modules/";
/** Node's remarks on how it loads a file, which would otherwise open every log. */
const LOADER_WARNING = /^Module type of |^stripTypeScriptTypes is an experimental/;

/** The packages, such as an installed ctl, that hold a module which was asked for by its path. */
const ownPackages = new Set<string>();
let onLoad: ((file: string) => void) | undefined;
let hooked = false;

const packageOf = (file: string) => file.slice(0, file.lastIndexOf(PACKAGES) + 1);

function hook(): void {
  hooked = true;
  // It also keeps TypeScript with its types stripped, which would double the time that a process takes to start.
  const cache = join(ctlHome(), "compiled");
  ignoring(["EACCES", "EROFS", "ENOSPC"], () => (makePrivateFolder(cache), enableCompileCache(cache)));
  const { emitWarning } = process;
  process.emitWarning = (warning, ...rest: unknown[]) => {
    if (!LOADER_WARNING.test(`${warning}`)) Reflect.apply(emitWarning, process, [warning, ...rest]);
  };
  registerHooks({
    load(url, context, next) {
      const file = url.startsWith("file:") ? fileURLToPath(url) : undefined;
      if (!file || !ownPackages.has(packageOf(file))) return next(url, context);
      onLoad?.(file);
      if (!file.includes(PACKAGES) || !/\.m?ts$/.test(file)) return next(url, context);
      // Node refuses TypeScript under node_modules, which is where an installed example lies.
      const source = stripTypeScriptTypes(readFileSync(file, "utf8"), { sourceUrl: url });
      return { format: "module", source, shortCircuit: true };
    },
  });
}

/** Tells `listener` of each of the user's own files just before it is read, imported ones included. */
export function onUserModuleLoad(listener: (file: string) => void): void {
  onLoad = listener;
}

/** A module's exports. For CommonJS, `default` is `module.exports`, or its `default` if it was compiled from ESM. */
export async function importUserModule(path: string): Promise<Record<string, unknown>> {
  const file = realpathSync(path);
  ownPackages.add("").add(packageOf(file));
  if (!hooked) hook();
  const loaded = await import(pathToFileURL(file).href);
  return loaded.default?.["__esModule"] ? loaded.default : loaded;
}
