import { EverylineError } from "../../../errors.ts";
import type { HostOptions } from "./options.ts";

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;
const LOG_END = 2 ** 18;

/**
 * Fetches, following redirects only within the origin. `fetch` itself would send a private body elsewhere, and would
 * turn a POST to a renamed repository into a GET that seems to succeed. A `download` may leave the origin, and
 * then goes without its headers.
 */
export async function fetchWithinOrigin(
  send: NonNullable<HostOptions["fetch"]>,
  address: string,
  init: RequestInit,
  { download = false } = {},
): Promise<{ response: Response; redirected: boolean }> {
  let url = new URL(address);
  const { origin } = url;
  const refuse = (how: string) =>
    new EverylineError("host-failed", `${origin} redirects ${how}. Check baseUrl and the repository's id.`);

  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const headers = url.origin === origin ? init.headers : {};
    // Browsers would otherwise keep GitHub's replies for a minute, and ask the user for a password on a 401.
    const response = await send(url.href, {
      ...init,
      headers,
      redirect: "manual",
      cache: "no-store",
      credentials: "omit",
    });
    if (response.type === "opaqueredirect") throw refuse("to a place that the browser hides");
    const location = response.headers.get("location");
    if (!location || !REDIRECTS.includes(response.status)) return { response, redirected: hops > 0 };
    await response.text();
    url = new URL(location, url);
    const mayLeave = download && url.protocol === "https:";
    if (url.origin !== origin && !mayLeave) throw refuse(`to ${url.origin}, where the token is not sent`);
  }
  throw refuse("in a circle");
}

/** The last part of a body, without holding all of it. */
export async function readEnd(response: Response): Promise<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let end = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    end = (end + chunk.value).slice(-LOG_END);
  }
  return end;
}

/** Node's `fetch` keeps OpenSSL's verdict in the error's cause. */
export function isBadCertificate(error: unknown): boolean {
  const code = (error as { cause?: { code?: unknown } } | undefined)?.cause?.code;
  return /CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE|INVALID_(CA|PURPOSE)/.test(String(code));
}
