import { type Keys, scheduleKeys, type Settings, type Source } from "../keys.ts";
import * as values from "../values.ts";

export const keys = {
  tasks: { read: values.path },
  profile: { read: values.path },
  parallel: { read: values.integer(0, 10_000) },
  ...scheduleKeys,
  smtp: { read: values.text, fallback: "smtp://localhost:25" },
} satisfies Keys;

export function complete({ tasks }: Settings<typeof keys>, { problem }: Source) {
  if (!tasks) throw problem("tasks", "a batch needs `tasks`", "Add a line such as `tasks = nightly.lst`");
  return { tasks };
}
