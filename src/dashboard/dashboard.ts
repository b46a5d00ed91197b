// The kind: it holds the port, and follows its cfg. All its work is done in answer to a request.
import { showAddress } from "../config/kinds/dashboard.ts";
import { asProblem } from "../errors.ts";
import type { Kind } from "../loop/kind.ts";
import { listen } from "./listener.ts";
import { openSite } from "./site.ts";
import { type Credentials, pageUrl, signInLink, tokenOf } from "./token.ts";

export const dashboard: Kind<"dashboard"> = async (context) => {
  const { app, stopping } = context;
  let config = context.config();
  const open = () => openSite({ app, config, token: tokenOf(app, config), log: context.log, stopping });
  let site = open();
  const bind = async () => {
    const bound = await listen(config.listen, (request, response) => void site.answer(request, response));
    context.log.note(`serving ${pageUrl(config.listen)}; \`ctl ${app.name} link\` prints the sign-in link`);
    return bound;
  };
  let listener = await bind();
  const link = () => signInLink(listener.address, site.token);
  context.onRequest((): Credentials => ({ link: link(), token: site.token }));
  context.report({ state: "running" });
  context.started({ ok: true, message: `ready: ${link()}` });

  async function reload() {
    const [old, oldListener] = [site, listener];
    site = open();
    await old.close();
    if (showAddress(config.listen) === showAddress(listener.address)) return;
    listener = await bind();
    await oldListener.close();
  }

  try {
    for (;;) {
      await context.alarm.wait(Infinity, stopping);
      if (stopping.aborted) return 0;
      const before = JSON.stringify(config);
      config = context.config();
      if (JSON.stringify(config) === before) continue;
      const failing = await reload().then(
        () => null,
        (error) => asProblem(error, app.name).message,
      );
      if (failing) context.log.note(failing);
      context.report({ failing });
    }
  } finally {
    await listener.close();
    await site.close();
  }
};
