// Compiling ctl costs a command more than running it. This loads the bundle with all its functions compiled
// beforehand. Node's own compile cache keeps only those that the first command to run happened to call.
import { accessSync, constants, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";

const folder = import.meta.dirname;
const requireAnew = createRequire(import.meta.filename);

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    // The cache is only ever a gain: an install that is read-only, or a full disk, goes without.
    return undefined;
  }
}

function compileAndStore(source: string, filename: string): Script {
  accessSync(dirname(filename), constants.W_OK);
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--no-lazy");
  // Under another name, or V8 would hand back the lazy compilation that it remembers.
  const script = new Script(source, { filename, columnOffset: 1 });
  setFlagsFromString("--lazy");
  const draft = `${filename}.${process.pid}.tmp`;
  writeFileSync(draft, script.createCachedData(), { flush: true });
  renameSync(draft, `${filename}.code`);
  return script;
}

/** V8 refuses a cache that another version of it made, and one is then made anew. */
export function compile(filename: string, text = readFileSync(filename, "utf8")): Script {
  const source = `(function (exports, require, __filename, __dirname) {${text}\n})`;
  const cachedData = attempt(() => readFileSync(`${filename}.code`));
  const cached = cachedData && new Script(source, { filename, cachedData });
  if (cached && !cached.cachedDataRejected) return cached;
  return attempt(() => compileAndStore(source, filename)) ?? new Script(source, { filename });
}

/** `require`, for the bundle's own files. */
export function load(id: string): unknown {
  if (id.startsWith("node:")) return process.getBuiltinModule(id);
  if (!id.startsWith("./")) return requireAnew(id);
  const filename = folder + id.slice(1);
  const loaded = requireAnew.cache[filename];
  if (loaded) return loaded.exports;
  const text = readFileSync(filename, "utf8");
  // A script that vm compiled cannot call import().
  if (text.includes("import(")) return requireAnew(id);
  const { exports } = (requireAnew.cache[filename] = { exports: {}, loaded: true } as NodeJS.Module);
  compile(filename, text).runInThisContext()(exports, load, filename, folder);
  return exports;
}
