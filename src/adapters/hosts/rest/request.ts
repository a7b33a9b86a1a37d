import { systemClock } from "../../../crew/clock.ts";
import { withDeadline } from "../../../deadline.ts";
import { EverylineError, messageOf } from "../../../errors.ts";
import { credentialsAmong, maskOf } from "../../../secrets/credentials.ts";
import { HttpError, toEverylineError } from "./http-error.ts";
import type { HostOptions } from "./options.ts";
import { fetchWithinOrigin, isBadCertificate, readEnd } from "./transport.ts";

const TIMEOUT = { usual: 60_000, brief: 10_000 };
const RETRIES = { afterFailure: 3, whenAsked: 5 };
/** If a request would wait longer than this in all, it fails at once, so that the caller can queue it for later. */
const MAX_TOTAL_WAIT = 180_000;
/** A new token of a GitHub App takes up to about five seconds to reach all of GitHub. */
const NEW_TOKEN_WAITS = [1000, 2000, 4000];

/** How one kind of git host takes requests. */
export interface HttpDialect {
  name: string;
  gitUser: string;
  /** Whether an id may have more than two parts. */
  nested: boolean;
  apiRoot: string;
  /** The API's address for a repository. Requests are relative to it. */
  apiUrl(path: string): string;
  /** Whether this is a kind of token that the host may reject in its first seconds. */
  startsLate?(token: string): boolean;
  headers?: Record<string, string>;
  /** How to ask for the largest page. */
  page: { parameter: string; size: number };
  /** Completes "The token needs …". */
  needs: string;
  /** Resolves when the host will take another write. */
  pace?(signal?: AbortSignal): Promise<void>;
}

export interface RequestContext {
  dialect: HttpDialect;
  repository: string;
  token(repository: string, options?: { fresh: boolean }): Promise<string>;
  fetch: NonNullable<HostOptions["fetch"]>;
  signal?: AbortSignal;
}

export interface Resend {
  /** Asked just before the write is sent again, since the first may have gone through. */
  stillWanted(error: unknown): Promise<boolean>;
  /** Whether an error that looks final only means that the host has not caught up with a push. */
  lagging(error: HttpError): boolean | Promise<boolean>;
  /** How many milliseconds to wait in all for the host to catch up. */
  patience: number;
}

export interface RetryPolicy {
  resend?: Resend;
  /** One try, with a short timeout. */
  brief?: boolean;
}

interface Outgoing extends RetryPolicy {
  method: string;
  url: string;
  json?: object;
  /** For git's endpoints, which take Basic credentials, and of which only the status matters. */
  git?: boolean;
  /** For plain text, of which only the end is kept, and which the host may keep at another origin. */
  log?: boolean;
}

/** One request, retried as the host asks and within a bound. It throws only `EverylineError`. */
export async function request(context: RequestContext, outgoing: Outgoing) {
  const { dialect, repository } = context;
  try {
    return await sendWithRetries(context, outgoing);
  } catch (cause) {
    if (cause instanceof EverylineError) throw cause;
    if (cause instanceof HttpError) throw toEverylineError(cause, { ...dialect, repository });
    // Node says only "fetch failed", and keeps the reason in the error's cause.
    const reason = messageOf((cause as Error).cause ?? "") || messageOf(cause);
    const retryable = !isBadCertificate(cause);
    const advice = retryable ? "" : ". For a private certificate authority, name its file in NODE_EXTRA_CA_CERTS.";
    const message = `Cannot reach ${dialect.name} at ${new URL(outgoing.url).origin}: ${reason}${advice}`;
    throw new EverylineError("remote-unreachable", message, { cause, retryable });
  }
}

async function sendWithRetries(context: RequestContext, outgoing: Outgoing) {
  const { dialect, signal } = context;
  const { method, resend, brief } = outgoing;
  for (let tries = 1, waited = 0; ; tries++) {
    if (method !== "GET") await dialect.pace?.(signal);
    const token = await context.token(context.repository, { fresh: tries > 1 });
    try {
      return await sendOnceAccepted(context, outgoing, token);
    } catch (error) {
      if (brief || signal?.aborted || error instanceof EverylineError || isBadCertificate(error)) throw error;
      const httpError = error instanceof HttpError ? error : undefined;
      const wait = Math.max(httpError?.wait ?? 0, 250 * 2 ** tries);
      waited += wait;
      const retry =
        httpError && !httpError.temporary
          ? resend && waited <= resend.patience && (await resend.lagging(httpError))
          : waited <= MAX_TOTAL_WAIT && tries <= RETRIES[httpError?.wait === undefined ? "afterFailure" : "whenAsked"];
      if (retry) await systemClock.sleep(wait, signal);
      if (!retry || signal?.aborted || (resend && !(await resend.stillWanted(error)))) throw error;
    }
  }
}

/** The token stays the same, since a fresh one would be just as new. */
async function sendOnceAccepted(context: RequestContext, outgoing: Outgoing, token: string) {
  const timeout = TIMEOUT[outgoing.brief ? "brief" : "usual"];
  const attempt = () =>
    withDeadline(timeout, context.signal, (signal) => send({ ...context, signal }, outgoing, token));
  for (const wait of context.dialect.startsLate?.(token) ? NEW_TOKEN_WAITS : []) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof HttpError && error.status === 401)) throw error;
      await systemClock.sleep(wait, context.signal);
    }
  }
  return attempt();
}

/** It reads the body too, so that a reply that stalls or breaks off is timed out and retried. */
async function send(
  { dialect, fetch, signal }: RequestContext,
  { method, url, json, git, log }: Outgoing,
  token: string,
) {
  const headers = git
    ? { authorization: `Basic ${btoa(`${dialect.gitUser}:${token}`)}` }
    : {
        accept: "application/json",
        authorization: `Bearer ${token}`,
        ...dialect.headers,
        ...(json && { "content-type": "application/json" }),
      };
  const init = { method, headers, body: json && JSON.stringify(json), signal };
  const { response, redirected } = await fetchWithinOrigin(fetch, url, init, { download: log });
  if (!response.ok) throw new HttpError(response, maskOf(credentialsAmong([token]))(await response.text()));
  if (git) await response.body?.cancel?.();
  return { body: git ? "" : await (log ? readEnd(response) : response.text()), headers: response.headers, redirected };
}
