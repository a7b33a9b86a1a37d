import { EverylineError } from "../errors.ts";
import { percentDecoded } from "../text/plain.ts";
import type { Remote } from "./git-host.ts";

export function isHttp(url: string): boolean {
  return /^https?:\/\//i.test(url);
}

/** An HTTP remote with any credentials taken out of its URL, which appears in messages and command lines. */
export function locateHttp({ url, credentials }: Remote): Remote {
  if (!URL.canParse(url)) throw new EverylineError("invalid-options", "The remote's URL is not valid.");
  const parsed = new URL(url);
  const embedded = { username: percentDecoded(parsed.username), password: percentDecoded(parsed.password) };
  parsed.username = parsed.password = "";
  const isEmbedded = embedded.username || embedded.password;
  return { url: parsed.href, credentials: credentials ?? (isEmbedded ? embedded : undefined) };
}

/** What follows `Basic` in an `Authorization` header. */
export function basicAuth({ username, password }: NonNullable<Remote["credentials"]>): string {
  return btoa(String.fromCharCode(...new TextEncoder().encode(`${username}:${password}`)));
}
