import { Problem } from "../../errors.ts";
import type { LinkedCommand } from "../command.ts";

export const qme: LinkedCommand = () => {
  throw new Problem("qme", "this command is not built yet", "Use the original");
};
