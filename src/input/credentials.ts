import { percentDecoded } from "../text/plain.ts";

const SECRET_NAME =
  /(?:key|token|secret|passw(?:or)?d|passphrase|credential|cookie|authorization|webhook)s?(?![a-z])|(?<![a-z])(?:auth|pass|pat|jwt|dsn)(?![a-z])|_pwd$/i;
// TOKEN_URL and KEY_FILE say where a credential is. They hold one only in a query or a long word.
const PLACE_NAME = /_(?:ur[il]|endpoint|file|path|dir|name|type)$/i;
const OPAQUE = /[?#]|[a-z\d]{12}/i;
const RANDOM_WORD = /^(?=.*\d)(?=.*[a-z])(?=.*[\w+=]{20})[\w+=.-]+$/i;
const URL_USER = /:\/\/([^\s/:]*)(?::([^\s/]*))?@/g;
const AUTHORIZATION = /\b(?:bearer|basic) +([\w+/=.~-]+)/gi;
// CI systems pass ids of commits and builds, which look as random as a token does.
const BUILD_NAME = /(?<![a-z])(?:sha|commit|rev|revision|build|version)(?:_(?:id|hash|number))?$/i;

// Shorter values and stock passwords are ordinary words. Masking them would garble text, and block harmless changes.
const SHORTEST = 6;
const STOCK_PASSWORD = /^(?:postgres|password|changeme|example|testing|secret)$/i;

export function countsAsCredential(value: string): boolean {
  return value.length >= SHORTEST && !STOCK_PASSWORD.test(value);
}

/** The credentials in an environment variable, known by its name or by their shape. */
export function credentialsInVariable(name: string, value: string): string[] {
  return secretsIn(name, value.trim()).filter(countsAsCredential);
}

function secretsIn(name: string, value: string): string[] {
  const byName = SECRET_NAME.test(name) && (!PLACE_NAME.test(name) || OPAQUE.test(value));
  const byShape = (RANDOM_WORD.test(value) && !BUILD_NAME.test(name)) || value.includes("PRIVATE KEY-----");
  return [
    // A key of several lines is often printed with other line endings or indentation. Its armour is no secret.
    ...(byName || byShape ? [value, ...value.split("\n").map((line) => line.trim().replace(/^-----.*/, ""))] : []),
    ...[...value.matchAll(URL_USER)].flatMap(([, user = "", password]) => {
      // A test database's password is often its user's name, which is the project's own.
      if (password === user && /^[a-z_]+$/.test(user)) return [];
      const secret = password || user;
      return [secret, percentDecoded(secret), ...(RANDOM_WORD.test(user) ? [user] : [])];
    }),
    ...[...value.matchAll(AUTHORIZATION)].map(([, token = ""]) => token),
  ];
}
