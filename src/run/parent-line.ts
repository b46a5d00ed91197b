// A child's side of `startLinked`: lines of JSON, in on descriptor 3 and out on 4.
import { writeRegardless } from "../os/files.ts";
import { byLine, PipeReader } from "../os/pipe-reader.ts";

export const FROM_PARENT = 3;
const TO_PARENT = 4;

/** It blocks until the line is written, so nothing is lost if this process then dies. */
export const tellParent = (message: unknown) => writeRegardless(TO_PARENT, `${JSON.stringify(message)}\n`);

/** Gives the way to send. This process ends when its parent closes the line, or dies. */
export function connectToParent<In, Out>(onMessage: (message: In) => void): (message: Out) => void {
  const { socket } = new PipeReader(
    FROM_PARENT,
    byLine((line) => onMessage(JSON.parse(line))),
  );
  socket.ref().on("close", () => process.exit());
  return tellParent;
}
