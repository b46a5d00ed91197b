import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { App, Config } from "../config/config.ts";
import { type Address, showAddress } from "../config/kinds/dashboard.ts";
import { makePrivateFolder, readVersioned, replaceFile } from "../os/files.ts";
import { lock } from "../os/lock.ts";

/** What a running dashboard answers to `askKind`. */
export interface Credentials {
  link: string;
  token: string;
}

const LOOPBACK_FOR: Record<string, string> = { "0.0.0.0": "127.0.0.1", "[::]": "[::1]" };

/** The cfg's token, or else one that is made once and kept in the app's state folder. */
export function tokenOf({ stateDir }: App, config: Config<"dashboard">): string {
  if (config.token) return config.token;
  const path = join(stateDir, "token.json");
  makePrivateFolder(stateDir);
  using _ = lock(join(stateDir, "token.lock"));
  const kept = readVersioned<{ version: 1; token: string }>(path, 1)?.token;
  if (kept) return kept;
  const token = randomBytes(24).toString("base64url");
  replaceFile(path, JSON.stringify({ version: 1, token }), { durable: true });
  return token;
}

/** Where a browser on this machine finds the page. */
export const pageUrl = ({ host, port }: Address) =>
  `http://${showAddress({ host: LOOPBACK_FOR[host] ?? host, port })}/`;

export const signInLink = (address: Address, token: string) =>
  `${pageUrl(address)}?token=${encodeURIComponent(token)}`;
