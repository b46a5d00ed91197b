import type { ToolCall, ToolReply } from "../../jobs/tool.ts";
import { currentFolder } from "../../os/folders.ts";
import { ifExists } from "../../errors.ts";
import type { LinkedCommand } from "../command.ts";
import { printError, write } from "../print.ts";

export const asCommand =
  (tool: (call: ToolCall) => ToolReply): LinkedCommand =>
  (args) => {
    const {
      status,
      stdout = "",
      stderr,
    } = tool({ args, env: process.env, cwd: ifExists(currentFolder) ?? "/" });
    if (stderr) printError(stderr.trimEnd());
    write(stdout);
    return status;
  };
