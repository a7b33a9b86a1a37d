import { withDeadline } from "../../../deadline.ts";
import { EverylineError, messageOf } from "../../../errors.ts";
import { refuseUnknownKeys } from "../../../input/known-keys.ts";

export interface HostOptions {
  /**
   * A function is asked again for every call, fetch and push, so it may hand out short-lived tokens. With `undefined`,
   * as from an environment variable that is not set, each call throws `bad-credentials`.
   */
  token: string | undefined | ((repository: string) => string | Promise<string>);
  /** The site's root, with its sub-path if it has one. The API's suffix and a trailing slash do no harm. */
  baseUrl?: string;
  /** For a proxy, a private certificate authority or logging. It must honour `redirect: "manual"`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

const API_SUFFIX = /\/+api(\/(graphql|swagger|v\d(\/(projects|repos)(\/.*)?)?))?$/;

/** Checks the options, and gives the site's root without a trailing slash, from a URL as people paste it. */
export function readSiteUrl(options: HostOptions, defaultUrl = ""): string {
  refuseUnknownKeys(options, ["token", "baseUrl", "fetch"], "git host options");
  const text = String(options.baseUrl ?? defaultUrl).trim();
  const full = text.includes("://") ? text : `https://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  // The text is not quoted, since it may hold a password.
  const refuse = (message: string) =>
    new EverylineError("invalid-options", `baseUrl ${message}`, { issues: [{ path: ["baseUrl"], message }] });
  if (!url || !/^https?:$/.test(url.protocol))
    throw refuse("must be the site's address, like https://git.example.com.");
  if (url.username || url.password) throw refuse("must not hold a user name or password. Pass `token` instead.");
  return url.origin + url.pathname.replace(/\/+$/, "").replace(API_SUFFIX, "");
}

/** The repository's id as a URL's path. An id such as `../user`, which would reach another endpoint, is refused. */
export function repositoryPath(repository: string, { nested }: { nested: boolean }): string {
  const parts = repository.replace(/\.git$/, "").split("/");
  const named = parts.every((part) => /^(?!\.\.?$)[\w.+-]+$/.test(part));
  if (named && (parts.length === 2 || (nested && parts.length > 2))) return parts.join("/");
  const shown = JSON.stringify(repository.replace(/\/\/[^/]*@/, "//"));
  throw new EverylineError("invalid-settings", `${shown} is not a repository's id. Write it like acme/widgets.`);
}

export async function tokenFor({ token }: HostOptions, repository: string, signal?: AbortSignal): Promise<string> {
  let value: unknown;
  try {
    value = await withDeadline(60_000, signal, async () => (typeof token === "function" ? token(repository) : token));
  } catch (cause) {
    if (cause instanceof EverylineError) throw cause;
    const message = `The token function failed for ${repository}: ${messageOf(cause)}`;
    throw new EverylineError("bad-credentials", message, { cause, retryable: true });
  }
  // A token read from a file ends in a newline. Anything else odd would make `fetch` quote the token in its error.
  const text = typeof value === "string" ? value.trim() : "";
  if (/^[!-~]+$/.test(text)) return text;
  const fault = text ? "holds a space or another character that no token has" : "is missing or empty";
  throw new EverylineError("bad-credentials", `The token for ${repository} ${fault}.`);
}
