import type { Keys, Settings, Source } from "../keys.ts";
import * as values from "../values.ts";

/** `host` is as a URL spells it: in lower case, and in brackets if it is IPv6. */
export interface Address {
  host: string;
  port: number;
}

/** A token that other machines can try their luck at has to be beyond guessing. */
const SHORTEST_EXPOSED_TOKEN = 16;

export const isLoopback = (host: string) => /^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(host);

export const showAddress = ({ host, port }: Address) => `${host}:${port}`;

const hostOf = (text: string) =>
  /^(?:[\w.-]+|\[[\da-f:.]+\])$/i.test(text) ? URL.parse(`http://${text}`)?.hostname : undefined;

function address(value: string): Address {
  const [, name, port] = /^(?:http:\/\/)?(?:(.*):)?(\d+)\/?$/i.exec(value) ?? [];
  const host = hostOf(name || "127.0.0.1");
  if (!host || !port) throw new values.BadValue("is not an address", "Write one such as `127.0.0.1:7420`");
  return { host, port: values.integer(1, 65535)(port) };
}

function token(value: string): string {
  if (/^[!-~]{1,256}$/.test(value)) return value;
  throw new values.BadValue("cannot go in an HTTP header", "Use up to 256 ASCII characters, and no spaces");
}

const hosts = (value: string) =>
  values.words(value).map((word) => {
    const host = hostOf(word.replace(/^https?:\/\/|(?::\d+)?\/?$/gi, ""));
    if (host) return host;
    throw new values.BadValue("is not a list of host names", "Write names such as `ctl.example.com`");
  });

export const keys = {
  listen: { read: address, fallback: "127.0.0.1:7420", show: showAddress },
  token: { read: token, secret: true },
  hosts: { read: hosts, fallback: "" },
  queue: { read: values.text, fallback: "queue" },
} satisfies Keys;

export function complete(settings: Settings<typeof keys>, { problem }: Source) {
  const exposed = !isLoopback(settings.listen.host) || settings.hosts.length > 0;
  if (exposed && settings.token && settings.token.length < SHORTEST_EXPOSED_TOKEN) {
    throw problem(
      "token",
      "this token is too short for a dashboard that other machines can reach",
      `Use ${SHORTEST_EXPOSED_TOKEN} characters or more, or remove the line to have one made`,
    );
  }
  return {};
}
