import { escape as escapeUrl, unescape as unescapeUrl } from "node:querystring";
import type { Environment } from "./environment.ts";

export type Mask = (text: string) => string;

const SECRET_NAME =
  /(?:key|token|secret|passw(?:or)?d|passphrase|credential|cookie|authorization|webhook)s?(?![a-z])|(?<![a-z])(?:auth|pass|pat|jwt|dsn)(?![a-z])|_pwd$/i;
// TOKEN_URL and KEY_FILE say where a credential is. They hold one only in a query or a long word.
const PLACE_NAME = /_(?:ur[il]|endpoint|file|path|dir|name|type)$/i;
const OPAQUE = /[?#]|[a-z\d]{12}/i;
const RANDOM_WORD = /^(?=.*\d)(?=.*[a-z])(?=.*[\w+=]{20})[\w+=.-]+$/i;
const URL_USER = /:\/\/([^\s/:]*)(?::([^\s/]*))?@/g;
const AUTHORIZATION = /\b(?:bearer|basic) +([\w+/=.~-]+)/gi;
// Masking a value such as "true" or "test" would garble ordinary text.
const SHORTEST = 6;
const STOCK_PASSWORD = /^(?:postgres|password|changeme|example|testing)$/i;

/** Replaces the values in `env` that look like credentials, by their name or their shape, with `***`. */
export function credentialMask(env: Environment = {}): Mask {
  const secrets = find(env, (name, value) => isNamedSecret(name, value) || RANDOM_WORD.test(value));
  return (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
}

/** The values in `env` that no change may hold. Shape alone is not enough here: a commit id looks random too. */
export function namedCredentials(env: Environment = {}): string[] {
  return find(env, isNamedSecret);
}

function isNamedSecret(name: string, value: string): boolean {
  return SECRET_NAME.test(name) && (!PLACE_NAME.test(name) || OPAQUE.test(value));
}

function find(env: Environment, isSecret: (name: string, value: string) => boolean): string[] {
  return Object.entries(env)
    .flatMap(([name, value = ""]) => secretsIn(value.trim(), isSecret(name, value.trim())))
    .filter((secret) => secret.length >= SHORTEST && !STOCK_PASSWORD.test(secret))
    .flatMap(spellings)
    .sort((a, b) => b.length - a.length);
}

function secretsIn(value: string, isSecret: boolean): string[] {
  const whole = isSecret || value.includes("PRIVATE KEY-----");
  return [
    // A key of several lines is often printed with other line endings or indentation.
    ...(whole ? [value, ...value.split("\n").map((line) => line.trim())] : []),
    ...[...value.matchAll(URL_USER)].flatMap(([, user = "", password]) => {
      // A test database's password is often its user's name, which is the project's own.
      if (password === user && /^[a-z_]+$/.test(user)) return [];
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
