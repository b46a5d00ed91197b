import type { Config } from "./config.ts";

export const HIDDEN = "***";
/** Anything shorter turns up in ordinary text by chance. */
const SHORTEST_SECRET = 4;

export const looksSecret = (name: string) =>
  /pass|pwd.|.pwd|_pw\b|secret|token|key|credential|auth|private|salt|cookie|dsn|webhook/i.test(name);

/** Hides `user:PASSWORD@` and `password=...` in any URLs. */
export const hideUrlPasswords = (text: string) =>
  text
    .replace(/(:\/\/[^:/\s]*:)\S*@/g, `$1${HIDDEN}@`)
    .replace(/([?&]([\w-]+)=)[^&\s]*/g, (all, start, name) => (looksSecret(name) ? start + HIDDEN : all));

const knownSecrets = new WeakMap<Config["env"], string[]>();

const secretsIn = (env: Config["env"]) =>
  Object.entries(env).flatMap(([name, value = ""]) =>
    value.length >= SHORTEST_SECRET && !value.startsWith("/") && looksSecret(name) ? value : [],
  );

/** Hides URL passwords, and the value of any secret variable that was expanded into the text. */
export const hideSecrets = (text: string, { env }: Pick<Config, "env">): string =>
  knownSecrets
    .getOrInsertComputed(env, secretsIn)
    .reduce((hidden, secret) => hidden.replaceAll(secret, HIDDEN), hideUrlPasswords(text));
