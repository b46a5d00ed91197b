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

/** Hides URL passwords, and the value of any secret variable that was expanded into the text. */
export function hideSecrets(text: string, { env }: Pick<Config, "env">): string {
  let hidden = hideUrlPasswords(text);
  for (const [name, value = ""] of Object.entries(env)) {
    if (value.length >= SHORTEST_SECRET && !value.startsWith("/") && looksSecret(name))
      hidden = hidden.replaceAll(value, HIDDEN);
  }
  return hidden;
}
