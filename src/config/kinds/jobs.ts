import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Keys, positiveDurationKey, type Settings, type Source } from "../keys.ts";
import * as values from "../values.ts";

export const MAX_PARALLEL = 1000;

/** Several folders, or one that has a space or a comma in its name. */
function folders(text: string, folder: string): string[] {
  const whole = resolve(folder, text);
  return existsSync(whole) ? [whole] : values.words(text).map((dir) => values.path(dir, folder));
}

export const keys = {
  dirs: { read: folders },
  on_machine: { read: values.text },
  interval: { ...positiveDurationKey, fallback: "60s" },
  parallel: { read: values.integer(1, MAX_PARALLEL), fallback: "4" },
} satisfies Keys;

export function complete(settings: Settings<typeof keys>, { folder }: Source) {
  return { dirs: settings.dirs ?? [folder] };
}
