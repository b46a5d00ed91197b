import type { Keys, Settings, Source } from "../keys.ts";
import * as values from "../values.ts";

export const keys = {
  listen: { read: values.text, fallback: "127.0.0.1:7420" },
  token: { read: values.text, secret: true },
  queue: { read: values.text, fallback: "queue" },
} satisfies Keys;

export function complete(_settings: Settings<typeof keys>, _source: Source) {
  return {};
}
