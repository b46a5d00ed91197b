import type { KindName } from "../config/config.ts";
import { Problem } from "../errors.ts";
import type { Kind } from "./kind.ts";

/** For a kind whose whole life is one run: `before_start` comes before it, and `after_stop` after. */
export const withHooks =
  <K extends KindName>(kind: Kind<K>): Kind<K> =>
  async (context) => {
    const failure = await context.hook("before_start");
    if (context.stopping.aborted) return 0;
    if (failure) throw new Problem(context.app.name, failure, "See its output in the log");
    let exit = 1;
    try {
      return (exit = await kind(context));
    } finally {
      await context.hook("after_stop", { exit, reason: context.stopping.aborted ? "stopped" : "ended" });
    }
  };
