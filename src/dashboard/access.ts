// Who may ask: the Host, the token or the cookie, and for a change the origin and the CSRF token.
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { parse, serialize } from "hono/utils/cookie";
import type { Config } from "../config/config.ts";
import { DAY, SECOND } from "../config/duration.ts";
import { isLoopback } from "../config/kinds/dashboard.ts";
import { Refusal } from "./refusal.ts";

const SESSION_MS = 30 * DAY;

function isSame(given: string, wanted: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(wanted)];
  return a.length === b.length && timingSafeEqual(a, b);
}

export class Access {
  readonly #token: string;
  readonly #config: Config<"dashboard">;
  readonly #howToSignIn: string;
  /** Browsers share a host's cookies between its ports, so each dashboard names its own. */
  readonly #cookieName: string;

  constructor(name: string, config: Config<"dashboard">, token: string) {
    this.#token = token;
    this.#config = config;
    this.#cookieName = `ctl_session_${config.listen.port}`;
    this.#howToSignIn = `Open the link that \`ctl ${name} link\` prints, or send its token as \`Authorization: Bearer TOKEN\``;
  }

  /**
   * A stranger's page can point a name of its own at this machine, so only known names are served.
   * The port is free, as a tunnel or a container changes it.
   */
  checkHost({ host = "" }: IncomingHttpHeaders): void {
    const name = host.replace(/:\d+$/, "").toLowerCase();
    const { listen, hosts } = this.#config;
    if (isLoopback(name) || name === listen.host || hosts.includes(name)) return;
    const isOwn = isIP(name.replace(/^\[|\]$/g, "")) !== 0 || name === hostname().toLowerCase();
    if (isOwn && !isLoopback(listen.host)) return;
    throw new Refusal(403, "Host", "this is not a name of this dashboard", "Add it to `hosts` in the cfg");
  }

  /** Gives the Set-Cookie value for a right token. The cookie does not hold the token, and dies with it. */
  signIn(token: string, headers: IncomingHttpHeaders): string {
    if (!isSame(token, this.#token)) throw this.#unknown("the token is wrong");
    const session = `${Date.now() + SESSION_MS}.${randomBytes(12).toString("base64url")}`;
    return serialize(this.#cookieName, `${session}.${this.#sign("session", session)}`, {
      path: "/",
      httpOnly: true,
      sameSite: "Lax",
      secure: headers["x-forwarded-proto"] === "https",
      maxAge: SESSION_MS / SECOND,
    });
  }

  /** Throws unless the caller is known. Gives the CSRF token that its changes need, if it came by cookie. */
  identify({ authorization = "", cookie = "" }: IncomingHttpHeaders): string | undefined {
    const bearer = /^bearer +(.*)/i.exec(authorization)?.[1];
    if (bearer !== undefined) {
      if (isSame(bearer, this.#token)) return undefined;
      throw this.#unknown("the token is wrong");
    }
    const [expiry, nonce, signature = ""] =
      parse(cookie, this.#cookieName)[this.#cookieName]?.split(".") ?? [];
    const session = `${expiry}.${nonce}`;
    if (Number(expiry) > Date.now() && isSame(signature, this.#sign("session", session)))
      return this.#sign("csrf", session);
    throw this.#unknown("you are not signed in");
  }

  checkChange(headers: IncomingHttpHeaders, csrf: string | undefined): void {
    const { origin, host } = headers;
    if (origin !== undefined) {
      const from = URL.parse(origin);
      // A proxy may have put its own target in Host.
      const isProxy = from?.port === "" && this.#config.hosts.includes(from.hostname);
      if (from?.host !== host?.toLowerCase() && !isProxy)
        throw new Refusal(
          403,
          "Origin",
          "a change cannot come from another site",
          "Use the dashboard's page",
        );
    }
    if (csrf !== undefined && !isSame(`${headers["x-csrf-token"] ?? ""}`, csrf))
      throw new Refusal(403, "X-CSRF-Token", "this is missing or out of date", "Load the page again");
  }

  #sign(purpose: string, session: string): string {
    return createHmac("sha256", this.#token).update(`${purpose} ${session}`).digest("base64url");
  }

  #unknown(wrong: string): Refusal {
    return new Refusal(401, "ctl", wrong, this.#howToSignIn);
  }
}
