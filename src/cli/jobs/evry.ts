import { evry as answer } from "../../jobs/evry.ts";
import { asCommand } from "./tool.ts";

export const evry = asCommand(answer);
