import { Problem } from "../../errors.ts";
import type { LinkedCommand } from "../command.ts";

export const pyrunner: LinkedCommand = () => {
  throw new Problem("pyrunner", "this command is not built yet", "Use the original");
};
