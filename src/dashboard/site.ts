// Every route, behind the one door that admits a request.
import { setMaxListeners } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { App, Config } from "../config/config.ts";
import { formatSize } from "../config/values.ts";
import { findApp } from "../control/find.ts";
import { asProblem, Problem } from "../errors.ts";
import { installRoot } from "../install.ts";
import type { Log } from "../loop/kind.ts";
import { realPath } from "../os/files.ts";
import { Access } from "./access.ts";
import { appsApi } from "./apps-api.ts";
import { Catalog, idOf } from "./catalog.ts";
import { censorOf, secretsOf } from "./censor.ts";
import { notice, shell } from "./html.ts";
import { jobsApi } from "./jobs-api.ts";
import { logApi } from "./log-api.ts";
import { overviewApi } from "./overview-api.ts";
import { Queues } from "./queues.ts";
import { Recent } from "./recent.ts";
import { Refusal } from "./refusal.ts";
import type { Services } from "./services.ts";

type Env = { Bindings: HttpBindings; Variables: { csrf: string | undefined } };

const MAX_BODY_BYTES = 1024 ** 2;
const ASSETS = { "dashboard.js": "text/javascript", "dashboard.css": "text/css" };

const EVERY_ANSWER = new Map([
  ["Cache-Control", "no-store"],
  ["X-Content-Type-Options", "nosniff"],
  ["Cross-Origin-Resource-Policy", "same-origin"],
]);
const EVERY_DOCUMENT = {
  "Content-Security-Policy":
    "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "Referrer-Policy": "same-origin",
};

const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError() {
    throw new Refusal(413, "body", `this is over ${formatSize(MAX_BODY_BYTES)}`, "Send less");
  },
});

const isApi = (c: Context) => c.req.path.startsWith("/api/");

/** The shipped cfg has no folder of the user's, so its `queue` is what `ctl queue` means where it was started. */
function queueAppOf({ queue, folder, cwd }: Config<"dashboard">): App {
  return findApp(queue, { from: folder === realPath(join(installRoot, "apps")) ? cwd : folder });
}

interface SiteOptions {
  app: App;
  config: Config<"dashboard">;
  token: string;
  log: Log;
  stopping: AbortSignal;
}

/** The dashboard under one cfg. An edit of the cfg opens a new one. */
export function openSite({ app, config, token, log, stopping }: SiteOptions) {
  const closed = new AbortController();
  const closing = AbortSignal.any([stopping, closed.signal]);
  setMaxListeners(0, closing);
  const access = new Access(app.name, config, token);
  const catalog = new Catalog(config.cwd, token);
  const queues = new Queues(catalog);
  const mainQueue = new Recent(async () => queues.of(queueAppOf(config)));
  const censor = censorOf([token, ...secretsOf(config)]);
  const services: Services = { app, catalog, queues, stopping, closing };
  const site = new Hono<Env>();

  site.use(async (c, next) => {
    const { headers, method } = c.env.incoming;
    c.env.outgoing.setHeaders(EVERY_ANSWER);
    access.checkHost(headers);
    const offered = c.req.path === "/" && method === "GET" ? c.req.query("token") : undefined;
    if (offered !== undefined) {
      c.header("Set-Cookie", access.signIn(offered, headers));
      return c.redirect("./", 303);
    }
    const csrf = access.identify(headers);
    if (csrf) c.set("csrf", csrf);
    if (method === "GET" || method === "HEAD") return next();
    access.checkChange(headers, csrf);
    return limitBody(c, next);
  });

  site.get("/", (c) => c.html(shell(idOf(app), c.get("csrf")), 200, EVERY_DOCUMENT));
  for (const [name, type] of Object.entries(ASSETS)) {
    // Read now, so that an upgrade of ctl cannot pair its page with this server.
    const content = readFileSync(join(installRoot, "dist", name), "utf8");
    site.get(`/${name}`, (c) => c.body(content, 200, { "Content-Type": `${type}; charset=utf-8` }));
  }
  site.route("/api/apps", appsApi(services));
  site.route("/api/apps", logApi(services));
  site.route("/api/apps", overviewApi(services));
  site.route(
    "/api/apps/:app/jobs",
    jobsApi(services, async (c) => queues.of(await catalog.find(c.req.param("app")!))),
  );
  site.route(
    "/api/jobs",
    jobsApi(services, () => mainQueue.get()),
  );

  function refuse(error: unknown, c: Context) {
    const { status = 500, field } = error instanceof Refusal ? error : {};
    const message = censor(asProblem(error, app.name).message);
    if (!(error instanceof Problem) && !c.req.raw.signal.aborted) log.note(message);
    if (status === 401) c.header("WWW-Authenticate", "Bearer");
    return isApi(c) || !c.req.header("accept")?.includes("text/html")
      ? c.json({ success: false, error: message, field }, status)
      : c.html(notice(message), status, EVERY_DOCUMENT);
  }
  site.onError(refuse);
  site.notFound((c) =>
    refuse(new Refusal(404, c.req.method, "there is no such route", "See docs/dashboard.md"), c),
  );

  return {
    token,
    answer: getRequestListener(site.fetch),
    async close() {
      closed.abort();
      await queues.close();
    },
  };
}
