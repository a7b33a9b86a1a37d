import ky from "ky";
import { EverylineError, messageOf } from "../../../errors.ts";
import { credentialsAmong, maskOf } from "../../../secrets/credentials.ts";
import type { Dialect } from "./dialect.ts";
import type { HostOptions } from "./options.ts";
import { explain, Refusal } from "./refusal.ts";
import { fetchWithinOrigin } from "./transport.ts";

const TIMEOUT = { usual: 60_000, brief: 10_000 };
const RETRIES = { afterFailure: 3, whenAsked: 5 };
/** A longer wait is better spent in the caller's queue. */
const MOST_WAITING = 180_000;

export interface Connection {
  dialect: Dialect;
  repository: string;
  gitUrl: string;
  token(options?: { fresh: boolean }): Promise<string>;
  fetch: NonNullable<HostOptions["fetch"]>;
  signal?: AbortSignal;
}

export interface Resend {
  /** Asked just before the write is sent again, since the first may have gone through. */
  stillWanted(): Promise<boolean>;
  /** Whether a refusal that looks final only means "not yet". */
  lagging(refusal: Refusal): boolean | Promise<boolean>;
  /** How many milliseconds to wait for that in all. */
  patience: number;
}

export interface Manner {
  resend?: Resend;
  /** One short try. */
  brief?: boolean;
}

export interface Outgoing extends Manner {
  method: string;
  url: string;
  json?: object;
  /** For git's endpoints, which take Basic credentials, and of which only the status matters. */
  git?: boolean;
}

/** One request, retried as the host asks and within a bound. It throws only `EverylineError`. */
export async function request(connection: Connection, { method, url, json, resend, brief, git }: Outgoing) {
  const { dialect, repository, signal } = connection;
  const payload = json && JSON.stringify(json);
  let [token, body, redirected, wait, waited] = ["", "", false, 0, 0];

  // The body is read here, so that a reply that stalls or breaks off is timed out and retried too.
  async function attempt(input: RequestInfo | URL) {
    const headers = git
      ? { authorization: `Basic ${btoa(`${dialect.gitUser}:${token}`)}` }
      : {
          accept: "application/json",
          authorization: `Bearer ${token}`,
          ...dialect.headers,
          ...(json && { "content-type": "application/json" }),
        };
    // ky repeats with a clone of its Request, and in Node a clone can lose its signal to garbage collection.
    const stop = AbortSignal.any([(input as Request).signal, ...(signal ? [signal] : [])]);
    const init = { method, headers, body: payload, signal: stop };
    const { response, ...route } = await fetchWithinOrigin(connection.fetch, url, init);
    redirected = route.redirected;
    if (git && response.ok) await response.body?.cancel?.();
    else body = await response.text();
    if (response.ok) return response;
    // A made-up token as short as a word would garble the host's own words.
    throw new Refusal(response, maskOf(credentialsAmong([token]))(body));
  }

  async function shouldRetry({ error, retryCount }: { error: Error; retryCount: number }) {
    if (brief || signal?.aborted || error instanceof EverylineError) return false;
    const refusal = error instanceof Refusal ? error : undefined;
    wait = Math.max(refusal?.wait ?? 0, 250 * 2 ** retryCount);
    waited += wait;
    if (refusal && !refusal.passing)
      return resend !== undefined && waited <= resend.patience && resend.lagging(refusal);
    return waited <= MOST_WAITING && retryCount <= RETRIES[refusal?.wait === undefined ? "afterFailure" : "whenAsked"];
  }

  try {
    // ky only times and repeats: `attempt` builds what is sent.
    const { headers } = await ky(url, {
      signal,
      timeout: TIMEOUT[brief ? "brief" : "usual"],
      fetch: attempt,
      retry: { limit: Number.POSITIVE_INFINITY, shouldRetry, delay: () => wait },
      hooks: {
        beforeRetry: [
          async ({ error }) => {
            if (resend && !(await resend.stillWanted())) throw error;
          },
        ],
        beforeRequest: [
          async (_request, _options, { retryCount }) => {
            if (method !== "GET") await dialect.pace?.(signal);
            token = await connection.token({ fresh: retryCount > 0 });
            signal?.throwIfAborted();
          },
        ],
      },
    });
    return { body, headers, redirected };
  } catch (cause) {
    if (cause instanceof EverylineError) throw cause;
    if (cause instanceof Refusal) throw explain(cause, { ...dialect, repository });
    // Node says only "fetch failed", and keeps the reason underneath.
    const reason = messageOf((cause as Error).cause ?? "") || messageOf(cause);
    const message = `Cannot reach ${dialect.name} at ${new URL(url).origin}: ${reason}`;
    throw new EverylineError("remote-unreachable", message, { cause, retryable: true });
  }
}
