import { systemClock } from "../../../crew/clock.ts";
import { withDeadline } from "../../../deadline.ts";
import { EverylineError, messageOf } from "../../../errors.ts";
import { credentialsAmong, maskOf } from "../../../secrets/credentials.ts";
import { HttpError, toEverylineError } from "./http-error.ts";
import type { HostOptions } from "./options.ts";
import { fetchWithinOrigin } from "./transport.ts";

const TIMEOUT = { usual: 60_000, brief: 10_000 };
const RETRIES = { afterFailure: 3, whenAsked: 5 };
/** If a request would wait longer than this in all, it fails at once, so that the caller can queue it for later. */
const MAX_TOTAL_WAIT = 180_000;

/** How one kind of git host takes requests. */
export interface HttpDialect {
  name: string;
  gitUser: string;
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
  token(options?: { fresh: boolean }): Promise<string>;
  fetch: NonNullable<HostOptions["fetch"]>;
  signal?: AbortSignal;
}

export interface Resend {
  /** Asked just before the write is sent again, since the first may have gone through. */
  stillWanted(): Promise<boolean>;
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
    const message = `Cannot reach ${dialect.name} at ${new URL(outgoing.url).origin}: ${reason}`;
    throw new EverylineError("remote-unreachable", message, { cause, retryable: true });
  }
}

async function sendWithRetries(context: RequestContext, outgoing: Outgoing) {
  const { dialect, signal } = context;
  const { method, resend, brief } = outgoing;
  for (let tries = 1, waited = 0; ; tries++) {
    if (method !== "GET") await dialect.pace?.(signal);
    const token = await context.token({ fresh: tries > 1 });
    try {
      const timeout = TIMEOUT[brief ? "brief" : "usual"];
      return await withDeadline(timeout, signal, (signal) => send({ ...context, signal }, outgoing, token));
    } catch (error) {
      if (brief || signal?.aborted || error instanceof EverylineError) throw error;
      const httpError = error instanceof HttpError ? error : undefined;
      const wait = Math.max(httpError?.wait ?? 0, 250 * 2 ** tries);
      waited += wait;
      const retry =
        httpError && !httpError.temporary
          ? resend && waited <= resend.patience && (await resend.lagging(httpError))
          : waited <= MAX_TOTAL_WAIT && tries <= RETRIES[httpError?.wait === undefined ? "afterFailure" : "whenAsked"];
      if (retry) await systemClock.sleep(wait, signal);
      if (!retry || signal?.aborted || (resend && !(await resend.stillWanted()))) throw error;
    }
  }
}

/** It reads the body too, so that a reply that stalls or breaks off is timed out and retried. */
async function send({ dialect, fetch, signal }: RequestContext, { method, url, json, git }: Outgoing, token: string) {
  const headers = git
    ? { authorization: `Basic ${btoa(`${dialect.gitUser}:${token}`)}` }
    : {
        accept: "application/json",
        authorization: `Bearer ${token}`,
        ...dialect.headers,
        ...(json && { "content-type": "application/json" }),
      };
  const init = { method, headers, body: json && JSON.stringify(json), signal };
  const { response, redirected } = await fetchWithinOrigin(fetch, url, init);
  if (!response.ok) throw new HttpError(response, maskOf(credentialsAmong([token]))(await response.text()));
  if (git) await response.body?.cancel?.();
  return { body: git ? "" : await response.text(), headers: response.headers, redirected };
}
