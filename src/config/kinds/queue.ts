import { join } from "node:path";
import { type Keys, positiveDurationKey, type Settings, type Source } from "../keys.ts";
import * as values from "../values.ts";

export const keys = {
  database: {
    read: (text: string, folder: string) => (text.includes("://") ? text : values.path(text, folder)),
  },
  parallel: { read: values.integer(1, 1000), fallback: "1" },
  handlers: { read: values.path, fallback: "handlers" },
  autostart: { read: values.yesOrNo, fallback: "no" },
  idle_exit: positiveDurationKey,
} satisfies Keys;

export function complete(settings: Settings<typeof keys>, { stateDir }: Source) {
  return { database: settings.database ?? join(stateDir, "queue.db") };
}
