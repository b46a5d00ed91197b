// `pyrunner --setup`: a new project that runs as it stands.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Refusal } from "../../batch/refusal.ts";
import { installRoot, pythonFolder } from "../../install.ts";
import { statOf } from "../../os/files.ts";
import { shellQuote } from "../../run/shell.ts";
import { parseOnlyOptions } from "../options.ts";
import { print } from "../print.ts";
import { prompt } from "./screen.ts";

const WHERE = "pyrunner --setup";

const modeOf = (typed: string | undefined) =>
  ["PYTHON", "SHELL"].find((mode) => mode === (typed?.trim().toUpperCase() || "PYTHON"));

async function askMode(): Promise<string> {
  return modeOf(await prompt("Mode, SHELL or PYTHON [PYTHON]: ")) ?? askMode();
}

/** Each file's template in dist/batch-project, and its mode. */
const filesOf = (name: string, mode: string): [path: string, template: string, mode: number][] => [
  ["config/app_profile", "app_profile", 0o644],
  [`config/${name}.lst`, `${mode.toLowerCase()}.lst`, 0o644],
  mode === "SHELL" ? ["scripts/hello.sh", "hello.sh", 0o755] : ["workers/hello.py", "hello.py", 0o644],
  [`${name}.py`, "driver.py", 0o744],
  [`${name}.cfg`, "batch.cfg", 0o644],
  ["main.sh", "main.sh", 0o744],
];

export async function setup(args: string[]): Promise<number> {
  const text = { type: "string" } as const;
  const given = parseOnlyOptions(WHERE, args, { name: text, path: text, mode: text });
  const asks = given.name === undefined;
  const name = (given.name ?? (await prompt("Project name: ")) ?? "")
    .trim()
    .toLowerCase()
    .replaceAll(" ", "_");
  if (!/^[\p{L}\d_][\p{L}\d_.-]*$/u.test(name))
    throw new Refusal(WHERE, `\`${name}\` cannot name a project`, "Use letters, digits, `_` and `-`");
  const parent = resolve((given.path ?? (asks ? await prompt("Parent folder [here]: ") : ""))?.trim() ?? "");
  if (!statOf(parent)?.isDirectory())
    throw new Refusal(parent, "this folder does not exist", "Name one that does", "system");
  const root = join(parent, name);
  if (statOf(root)) throw new Refusal(root, "this exists already", "Choose another name", "system");
  const mode = asks && given.mode === undefined ? await askMode() : modeOf(given.mode);
  if (!mode) throw new Refusal(WHERE, `\`${given.mode}\` is not a mode`, "Write SHELL or PYTHON");
  if (asks && /^n/i.test((await prompt(`Make ${root}? [Enter, or n] `)) ?? "")) return 1;

  mkdirSync(join(root, "workers"), { recursive: true });
  for (const [path, template, permissions] of filesOf(name, mode)) {
    const content = readFileSync(join(installRoot, "dist/batch-project", template), "utf8")
      .replaceAll("@NAME@", name)
      .replace('"@PYTHON@"', () => JSON.stringify(pythonFolder));
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: permissions });
  }
  print(`Made ${root}. Run it with \`ctl ${shellQuote(root)} run\`, or with its main.sh or ${name}.py.`);
  return 0;
}
