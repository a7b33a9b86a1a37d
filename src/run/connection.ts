import { EverylineError, messageOf } from "../errors.ts";
import type { GitEngine, GitStore, PushResult } from "../ports/git-engine.ts";
import type { GitHost, Remote } from "../ports/git-host.ts";
import { basicAuth, isHttp, locateHttp } from "../ports/http-remote.ts";
import { MASK } from "../secrets/credentials.ts";
import { maskSecrets } from "../secrets/scan.ts";
import { printable } from "../text/plain.ts";
import { boundedHost } from "./bounded-host.ts";

/** Shorter values are too likely to be ordinary words. */
const MIN_CREDENTIAL_LENGTH = 8;

export interface ConnectionOptions {
  host: GitHost;
  git: GitEngine;
  signal?: AbortSignal;
}

/** A host and an engine, with a memory of the credentials that have passed between them. */
export interface Connection extends Required<ConnectionOptions> {
  /** Asks the host each time, so that a short-lived token is fresh. */
  remote(repository: string): Promise<Remote>;
  /** Those seen so far, in each spelling. */
  credentials: ReadonlySet<string>;
  /** Hides them. */
  redact(text: string): string;
  /** Hides those, and whatever else looks like a secret. */
  mask(text: string): Promise<string>;
}

export function connect(
  { git, signal = new AbortController().signal, ...given }: ConnectionOptions,
  known: readonly string[] = [],
): Connection {
  const host = boundedHost(given.host, signal);
  const credentials = new Set<string>();
  const remember = (values: readonly string[]) => {
    for (const value of values) if (value.length >= MIN_CREDENTIAL_LENGTH) credentials.add(value);
  };
  remember(known);
  const redact = (text: string) => [...credentials].reduce((result, value) => result.replaceAll(value, MASK), text);
  return {
    host,
    git,
    signal,
    credentials,
    redact,
    mask: (text) => maskSecrets(redact(text)),
    async remote(repository) {
      const found = await host.remote(repository);
      const remote = isHttp(found.url) ? locateHttp(found) : found;
      remember(spellings(remote));
      return remote;
    },
  };
}

function spellings({ credentials }: Remote): string[] {
  if (!credentials) return [];
  const { username, password } = credentials;
  // Some hosts take the token as the user name.
  const token = password === "" || password === "x-oauth-basic" ? username : password;
  return [basicAuth(credentials), token, encodeURIComponent(token)];
}

/** What to throw in place of `error`. It has no cause, since an adapter's error may carry a request and its token. */
export async function safeError(connection: Connection, error: unknown): Promise<EverylineError> {
  if (connection.signal.aborted) return new EverylineError("cancelled", "The run was cancelled.", { retryable: true });
  const message = await connection.mask(printable(messageOf(error)));
  return error instanceof EverylineError
    ? new EverylineError(error.code, message, { issues: error.issues, retryable: error.retryable })
    : new EverylineError("host-failed", message, { retryable: true });
}

/** Pushes, and where that fails, asks the remote what really happened. */
export async function pushBranch(
  connection: Connection,
  store: GitStore,
  { repository, ...update }: { repository: string } & Parameters<GitStore["push"]>[1],
): Promise<PushResult> {
  const { git, signal } = connection;
  const tip = async () => (await git.listBranches(await connection.remote(repository), { signal })).get(update.branch);
  let result: PushResult;
  try {
    result = await store.push(await connection.remote(repository), update);
  } catch (error) {
    // The connection can drop between the push and our hearing of it.
    if ((await tip().catch(() => null)) === update.commit) return { status: "pushed" };
    throw error;
  }
  // A race that is lost on the server comes back as a refusal.
  return result.status === "refused" && (await tip()) !== update.expected ? { status: "stale" } : result;
}
