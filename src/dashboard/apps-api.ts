// /api/apps: status, and start, bounce and kill by the same functions as -s, -b and -k.
import { Hono } from "hono";
import type { App } from "../config/config.ts";
import { yesOrNo } from "../config/values.ts";
import { bounce, start } from "../control/start.ts";
import { stop } from "../control/stop.ts";
import { asProblem } from "../errors.ts";
import type { Verdict } from "../loop/kind.ts";
import { onAbort } from "../os/wait.ts";
import { bodyOf, readFields, scalar } from "./fields.ts";
import { Refusal } from "./refusal.ts";
import type { Services } from "./services.ts";

const ACTIONS = {
  start: (app: App) => start(app),
  bounce: (app: App, now: boolean) => bounce(app, { now }),
  kill: async (app: App, now: boolean): Promise<Verdict> => ({ ok: true, message: await stop(app, { now }) }),
};

const flag = (value: unknown) => (typeof value === "boolean" ? value : scalar(yesOrNo)(value));

/** Undefined if the signal aborts first. */
async function unless<T>(signal: AbortSignal, work: Promise<T>): Promise<T | undefined> {
  const { promise, resolve } = Promise.withResolvers<undefined>();
  const forget = onAbort(signal, () => resolve(undefined));
  return Promise.race([work, promise]).finally(forget);
}

export function appsApi({ app: self, catalog, stopping }: Services) {
  const api = new Hono();
  api.get("/", async (c) => c.json(await catalog.statuses.get()));
  api.get("/:app", async (c) => c.json(await catalog.statusOf(await catalog.find(c.req.param("app")))));

  for (const [name, act] of Object.entries(ACTIONS)) {
    api.post(`/:app/${name}`, async (c) => {
      const app = await catalog.find(c.req.param("app"));
      const { now = false } = readFields(await bodyOf(c.req), { now: flag });
      const outcome = act(app, now).then(
        ({ ok, message }) => ({ ok, message: `${app.name}${ok ? "" : ":"} ${message}` }),
        (error) => ({ ok: false, message: asProblem(error, app.name).message }),
      );
      // The dashboard's own stop waits for this answer, so this answer cannot wait for the stop.
      const verdict = await unless(stopping, outcome);
      catalog.statuses.forget();
      if (verdict) {
        const message = (await catalog.censorFor(app))(verdict.message);
        return verdict.ok
          ? c.json({ success: true, data: { message } })
          : c.json({ success: false, error: message }, 409);
      }
      if (app.stateDir !== self.stateDir)
        throw new Refusal(503, app.name, "the dashboard stopped before this had ended", "See its status");
      const message = `${app.name} is ${name === "bounce" ? "restarting" : "stopping"}`;
      return c.json({ success: true, data: { message } }, 202);
    });
  }
  return api;
}
