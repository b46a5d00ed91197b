import { Problem } from "../errors.ts";
import type { Kind } from "../loop/kind.ts";

export const batch: Kind<"batch"> = async ({ app }) => {
  throw new Problem(app.name, "`kind = batch` is not built yet", "Use another kind");
};
