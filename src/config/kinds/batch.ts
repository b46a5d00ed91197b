import { type Keys, refuseLoneZone, scheduleKeys, type Settings, type Source } from "../keys.ts";
import * as values from "../values.ts";

function smtpUrl(text: string): string {
  if (/^smtps?:$/.test(URL.parse(text)?.protocol ?? "")) return text;
  throw new values.BadValue("is not a mail server's URL", "Write one such as `smtp://localhost:25`");
}

export const keys = {
  tasks: { read: values.path },
  profile: { read: values.path },
  parallel: { read: values.integer(0, 10_000) },
  ...scheduleKeys,
  smtp: { read: smtpUrl, fallback: "smtp://localhost:25" },
} satisfies Keys;

export function complete({ tasks, cron, tz }: Settings<typeof keys>, { problem }: Source) {
  refuseLoneZone({ cron, tz }, problem);
  if (!tasks) throw problem("tasks", "a batch needs `tasks`", "Add a line such as `tasks = nightly.lst`");
  return { tasks };
}
