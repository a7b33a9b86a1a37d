import { escape as escapeUrl, unescape as unescapeUrl } from "node:querystring";
import type { Environment } from "./environment.ts";

export type Mask = (text: string) => string;

const SECRET_NAME =
  /(?:key|token|secret|passw(?:or)?d|passphrase|credential|cookie|authorization)s?(?![a-z])|(?<![a-z])(?:auth|pass|pat|jwt|dsn)(?![a-z])|_pwd$/i;
const RANDOM_WORD = /^(?=.*\d)(?=.*[a-z])(?=.*[\w+=]{20})[\w+=.-]+$/i;
const URL_USER = /:\/\/([^\s/:]*)(?::([^\s/]*))?@/g;
const AUTHORIZATION = /\b(?:bearer|basic) +([\w+/=.~-]+)/gi;
// Masking a value such as "true" or "test" would garble ordinary text.
const SHORTEST = 6;

/** Replaces the values in `env` that look like credentials, by their name or their shape, with `***`. */
export function credentialMask(env: Environment = {}): Mask {
  const secrets = Object.entries(env)
    .flatMap(([name, value]) => secretsIn(name, value?.trim() ?? ""))
    .filter((secret) => secret.length >= SHORTEST)
    .flatMap(spellings)
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
}

function secretsIn(name: string, value: string): string[] {
  const whole = SECRET_NAME.test(name) || RANDOM_WORD.test(value) || value.includes("PRIVATE KEY-----");
  return [
    // A key of several lines is often printed with other line endings or indentation.
    ...(whole ? [value, ...value.split("\n").map((line) => line.trim())] : []),
    ...[...value.matchAll(URL_USER)].flatMap(([, user = "", password]) => {
      const secret = password || user;
      return [secret, unescapeUrl(secret), ...(RANDOM_WORD.test(user) ? [user] : [])];
    }),
    ...[...value.matchAll(AUTHORIZATION)].map(([, token = ""]) => token),
  ];
}

/** As it stands in plain text, in JSON and in a URL. */
function spellings(secret: string): string[] {
  return [...new Set([secret, JSON.stringify(secret).slice(1, -1), escapeUrl(secret)])];
}
