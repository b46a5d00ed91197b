import { onMachine as answer } from "../../jobs/on-machine.ts";
import { asCommand } from "./tool.ts";

export const onMachine = asCommand(answer);
