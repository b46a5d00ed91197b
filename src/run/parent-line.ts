// A child's side of child-line.ts: lines of JSON, in on descriptor 3 and out on 4 unless others are named.
import { readSync } from "node:fs";
import { writeRegardless } from "../os/files.ts";
import { byLine, PipeReader } from "../os/pipe-reader.ts";

const FROM_PARENT = 3;
const TO_PARENT = 4;

/** It blocks until the line is written, so nothing is lost if this process then dies. */
export const tellParent = (message: unknown, fd = TO_PARENT) =>
  writeRegardless(fd, `${JSON.stringify(message)}\n`);

/** `onGone` is called when the parent closes the line, or dies. */
export function listenToParent<In>(
  onMessage: (message: In) => void,
  onGone: () => void,
  fd = FROM_PARENT,
): void {
  new PipeReader(
    fd,
    byLine((line) => onMessage(JSON.parse(line))),
  )
    .watch()
    .ref()
    .on("close", onGone);
}

/** For a child that does not listen: blocks until the parent has answered. */
export function askParent<Answer>(message: unknown): Answer {
  tellParent(message);
  let answer: string | undefined;
  const sink = byLine((line) => (answer = line));
  const buffer = Buffer.allocUnsafe(64 * 1024);
  while (answer === undefined) {
    const length = readSync(FROM_PARENT, buffer);
    if (length === 0) throw new Error("the process that started this one has gone");
    sink(buffer.subarray(0, length));
  }
  return JSON.parse(answer);
}
