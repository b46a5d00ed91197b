import type { Screen } from "../../batch/progress.ts";
import { writeRegardless } from "../../os/files.ts";
import { isTerminal } from "../print.ts";
import { oneLine, paint } from "../style.ts";

const CLEAR_LINE = "\r\x1b[K";

let typedLines: AsyncIterator<string> | undefined;

/** Undefined at the end of stdin. */
export async function prompt(question: string): Promise<string | undefined> {
  writeRegardless(1, question);
  const { createInterface } = process.getBuiltinModule("node:readline");
  typedLines ??= createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();
  return (await typedLines.next()).value;
}

export function stdoutScreen(): Screen {
  let shown = "";
  let asking = false;
  const screen: Screen = {
    write: (content) => writeRegardless(1, content),
    style: (text, tone) => paint(tone, oneLine(text.replaceAll("\t", "  "))),
    ask: prompt,
  };
  if (!isTerminal(1) || process.env.TERM === "dumb") return screen;
  const status = (line: string) => {
    const next = asking ? "" : oneLine(line).slice(0, (process.stdout.columns || 80) - 1);
    if (next !== shown) screen.write(CLEAR_LINE + next);
    shown = next;
  };
  return {
    ...screen,
    status,
    write: (content) => (status(""), screen.write(content)),
    async ask(question) {
      status("");
      asking = true;
      return prompt(question).finally(() => (asking = false));
    },
  };
}
