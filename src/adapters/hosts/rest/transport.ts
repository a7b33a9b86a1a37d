import { EverylineError } from "../../../errors.ts";
import type { HostOptions } from "./options.ts";

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;

/**
 * Fetches, following redirects only within the origin. `fetch` itself would send a private body elsewhere, and would
 * turn a POST to a renamed repository into a GET that seems to succeed.
 */
export async function fetchWithinOrigin(
  send: NonNullable<HostOptions["fetch"]>,
  address: string,
  init: RequestInit,
): Promise<{ response: Response; redirected: boolean }> {
  let url = new URL(address);
  const { origin } = url;
  const refuse = (how: string) =>
    new EverylineError("host-failed", `${origin} redirects ${how}. Check baseUrl and the repository's id.`);

  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    // Browsers would otherwise keep GitHub's replies for a minute, and ask the user for a password on a 401.
    const response = await send(url.href, { ...init, redirect: "manual", cache: "no-store", credentials: "omit" });
    if (response.type === "opaqueredirect") throw refuse("to a place that the browser hides");
    const location = response.headers.get("location");
    if (!location || !REDIRECTS.includes(response.status)) return { response, redirected: hops > 0 };
    await response.text();
    url = new URL(location, url);
    if (url.origin !== origin) throw refuse(`to ${url.origin}, where the token is not sent`);
  }
  throw refuse("in a circle");
}
