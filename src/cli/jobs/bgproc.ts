import { Problem } from "../../errors.ts";
import type { LinkedCommand } from "../command.ts";

export const bgproc: LinkedCommand = () => {
  throw new Problem("bgproc", "this command is not built yet", "Use the original");
};
