import { keysOf } from "../config/classify.ts";
import { loadConfig } from "../config/load.ts";
import { HIDDEN, hideSecrets, looksSecret } from "../config/secrets.ts";
import { needsGraph } from "../control/needs.ts";
import type { AppCommand } from "./command.ts";
import { print, printJson } from "./print.ts";
import { oneLine } from "./style.ts";

function plainly(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return Array.isArray(value) ? value.join(", ") : `${value}`;
}

export const check: AppCommand = async (app, { json }) => {
  const config = loadConfig(app);
  if (config.kind === "batch") (await import("../batch/overview.ts")).listedGraph(config);
  needsGraph([app], { known: new Map([[app, config.needs]]) });
  const settings = Object.entries(keysOf(config.kind)).flatMap(([name, key]) => {
    const value = config[name as keyof typeof config];
    const text =
      value === undefined
        ? ""
        : key.secret
          ? HIDDEN
          : hideSecrets(key.show?.(value) ?? plainly(value), config);
    return text ? [[name, text] as const] : [];
  });
  // An env_file is where secrets go, whatever their names.
  const fromFile = new Set(config.declared.envFile).difference(new Set(config.declared.cfg));
  const variables = [...config.declared.cfg, ...fromFile].map(
    (name) =>
      [
        name,
        looksSecret(name) || fromFile.has(name) ? HIDDEN : hideSecrets(config.env[name]!, config),
      ] as const,
  );
  if (json)
    printJson({
      app: app.name,
      cfg: app.cfg,
      ...Object.fromEntries(settings),
      env: Object.fromEntries(variables),
    });
  else {
    const lines = (pairs: readonly (readonly [string, string])[]) => {
      const width = pairs.reduce((widest, [name]) => Math.max(widest, name.length), 0);
      return pairs.map(([name, value]) => `${name.padEnd(width)} = ${oneLine(value)}`);
    };
    print(
      [
        `# ${app.cfg} is valid`,
        ...lines(settings),
        ...(variables.length > 0 ? ["", "[env]", ...lines(variables)] : []),
      ].join("\n"),
    );
  }
  return 0;
};
