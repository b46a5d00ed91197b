import { request } from "node:http";
import { text } from "node:stream/consumers";
import { freePort } from "./processes.ts";
import { scratch } from "./scratch.ts";

/** node:http, as fetch would not send a Host or an Origin of the test's choosing. */
export const send = (port, method, path, { headers = {}, body } = {}) =>
  new Promise((resolve, reject) => {
    const sending = request(
      { host: "127.0.0.1", port, method, path, headers, agent: false },
      async (response) => {
        const raw = await text(response);
        const json = response.headers["content-type"]?.includes("json") ? JSON.parse(raw) : undefined;
        resolve({ status: response.statusCode, headers: response.headers, text: raw, json });
      },
    );
    sending.on("error", reject).end(typeof body === "object" ? JSON.stringify(body) : body);
  });

/** A running dashboard named `dash`, with a queue `q` behind /api/jobs. `api` sends the token. */
export async function dashboardScratch(t, files = {}, env = {}) {
  const port = await freePort();
  const ctl = scratch(
    t,
    {
      "dash.cfg": `kind = dashboard\nlisten = ${port}\nqueue = q`,
      "q.cfg": "kind = queue\nJOBS_MAX_ATTEMPTS = 1",
      "handlers/check": "#!/bin/sh\ntest -e fixed || { cat; exit 1; }",
      ...files,
    },
    env,
  );
  const [link, token] = /http:\S+token=(\S+)/.exec(await ctl("dash", "-s"));
  const api = (method, path, body, headers = {}) =>
    send(port, method, path, { body, headers: { authorization: `Bearer ${token}`, ...headers } });
  return Object.assign(ctl, { port, link, token, api });
}
