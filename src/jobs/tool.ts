// `evry` and `on_machine` are functions of a call, so that a command and a job's runner can both answer one.
import type { Env } from "../os/spawn.ts";

export interface ToolCall {
  args: string[];
  env: Env;
  cwd: string;
}

export interface ToolReply {
  status: number;
  stdout?: string;
  stderr?: string;
}
