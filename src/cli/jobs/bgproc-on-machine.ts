import { Problem } from "../../errors.ts";
import type { LinkedCommand } from "../command.ts";

export const bgprocOnMachine: LinkedCommand = () => {
  throw new Problem("bgproc_on_machine", "this command is not built yet", "Use the original");
};
