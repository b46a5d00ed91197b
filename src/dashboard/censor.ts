import type { Config } from "../config/config.ts";
import { hideSecrets, looksSecret } from "../config/secrets.ts";

/** Takes the secrets out of a text that comes from an app. */
export type Censor = <Text extends string | null>(text: Text) => Text;

/** A shorter value, such as a port or `true`, is too common in ordinary text to hide for its file's sake. */
const SHORTEST_FILED_SECRET = 8;

/** The values whose names say that they are secret, and those of `env_file`, whatever their names. */
export function secretsOf(config: Config | undefined): string[] {
  return Object.entries(config?.env ?? process.env).flatMap(([name, value = ""]) => {
    const isFiled = value.length >= SHORTEST_FILED_SECRET && config?.declared.envFile.includes(name);
    return isFiled || looksSecret(name) ? value : [];
  });
}

/** Beside the value itself, how it looks inside JSON, and each line of one that a log may show in parts. */
const spellings = (secret: string) => [secret, JSON.stringify(secret).slice(1, -1), ...secret.split(/\r?\n/)];

/** Hides these, and the password of any URL. */
export function censorOf(secrets: Iterable<string>): Censor {
  const longestFirst = [...new Set([...secrets].flatMap(spellings))].sort((a, b) => b.length - a.length);
  const known = { env: Object.fromEntries(longestFirst.map((value, index) => [`SECRET_${index}`, value])) };
  return (text) => (text && hideSecrets(text, known)) as typeof text;
}
