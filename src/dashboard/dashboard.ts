import { Problem } from "../errors.ts";
import type { Kind } from "../loop/kind.ts";

export const dashboard: Kind<"dashboard"> = async ({ app }) => {
  throw new Problem(app.name, "`kind = dashboard` is not built yet", "Use another kind");
};
