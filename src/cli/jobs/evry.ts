import { Problem } from "../../errors.ts";
import type { LinkedCommand } from "../command.ts";

export const evry: LinkedCommand = () => {
  throw new Problem("evry", "this command is not built yet", "Use the original");
};
