import type { Verbs } from "../command.ts";

export const verbs: Verbs<"jobs"> = {};
