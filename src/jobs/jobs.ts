import { Problem } from "../errors.ts";
import type { Kind } from "../loop/kind.ts";

export const jobs: Kind<"jobs"> = async ({ app }) => {
  throw new Problem(app.name, "`kind = jobs` is not built yet", "Use another kind");
};
