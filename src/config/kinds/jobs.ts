import { type Keys, positiveDurationKey, type Settings, type Source } from "../keys.ts";
import * as values from "../values.ts";

export const keys = {
  dirs: { read: (text: string, folder: string) => values.words(text).map((dir) => values.path(dir, folder)) },
  interval: { ...positiveDurationKey, fallback: "60s" },
  parallel: { read: values.integer(1, 1000), fallback: "4" },
} satisfies Keys;

export function complete(settings: Settings<typeof keys>, { folder }: Source) {
  return { dirs: settings.dirs ?? [folder] };
}
