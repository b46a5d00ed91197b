import { Problem } from "../errors.ts";
import type { Kind } from "../loop/kind.ts";

export const queue: Kind<"queue"> = async ({ app }) => {
  throw new Problem(app.name, "`kind = queue` is not built yet", "Use another kind");
};
