import { createReadStream } from "node:fs";
import { hostname, userInfo } from "node:os";
import { basename } from "node:path";
import { createTransport } from "nodemailer";
import { isLoopback } from "../config/kinds/dashboard.ts";
import { statOf } from "../os/files.ts";
import { localTime } from "./log-line.ts";
import { STATUS_WORDS, wentWrong } from "./progress.ts";
import type { Outcome } from "./record.ts";
import { labelOf, type Task } from "./tasks/task.ts";

const TIMEOUT_MS = 20_000;
/** Servers refuse much more. Each log gets an equal share, from its end. */
const ATTACHED_BYTES = 7 * 1024 * 1024;
const MOST_ATTACHED = 100;

export interface Mail {
  smtp: string;
  to: string;
  user: string | undefined;
  name: string;
  outcome: Outcome;
  began: Date;
  tasks: readonly Task[];
  ctllog: string;
  logDir: string | undefined;
}

export async function sendMail({
  smtp,
  to,
  user,
  name,
  outcome,
  began,
  tasks,
  ctllog,
  logDir,
}: Mail): Promise<void> {
  const wrong = tasks.filter(wentWrong);
  const files = [...new Set([ctllog, ...wrong.flatMap(({ logfile }) => logfile ?? [])])]
    .filter((path) => statOf(path)?.isFile())
    .slice(0, MOST_ATTACHED);
  const attachments = files.map((path) => {
    const start = Math.max(statOf(path)!.size - Math.floor(ATTACHED_BYTES / files.length), 0);
    const content = createReadStream(path, { start }).on("error", () => {});
    return { filename: (start > 0 ? "end-of-" : "") + basename(path), contentType: "text/plain", content };
  });
  const [start, end] = [began, new Date()].map((time) => localTime(time).slice(0, 19));
  const text = [
    `${name}: ${STATUS_WORDS[outcome]} on ${start!.slice(0, 10)}`,
    "",
    ...wrong.map((task) => `${labelOf(task)} ${task.failure ?? "was aborted"}`),
    ...(wrong.length > 0 ? [""] : []),
    `Started: ${start}`,
    `Ended:   ${end}`,
    ...(logDir ? [`Logs:    ${logDir}`] : []),
  ].join("\n");
  const url = new URL(smtp);
  const defaults = { connectionTimeout: TIMEOUT_MS, greetingTimeout: TIMEOUT_MS, socketTimeout: TIMEOUT_MS };
  // A local server's certificate is seldom valid. A remote one gets no password in the clear.
  const security = isLoopback(url.hostname) ? { ignoreTLS: true } : { requireTLS: url.password !== "" };
  for (const [key, value] of Object.entries({ ...defaults, ...security }))
    if (!url.searchParams.has(key)) url.searchParams.set(key, `${value}`);
  const from = url.searchParams.get("from") ?? `${user || userInfo().username}@${hostname()}`;
  try {
    await createTransport(url.href).sendMail({
      from,
      to,
      subject: `${name} - ${STATUS_WORDS[outcome]}`,
      text,
      attachments,
    });
  } finally {
    for (const { content } of attachments) content.destroy();
  }
}
