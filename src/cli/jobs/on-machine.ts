import { Problem } from "../../errors.ts";
import type { LinkedCommand } from "../command.ts";

export const onMachine: LinkedCommand = () => {
  throw new Problem("on_machine", "this command is not built yet", "Use the original");
};
