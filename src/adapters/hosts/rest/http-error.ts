import { type ErrorCode, EverylineError } from "../../../errors.ts";
import { head, oneLine } from "../../../text/plain.ts";

/** A reply that is not a success. It is the `cause` of the error that callers see. */
export class HttpError extends Error {
  readonly status: number;
  /** For a rate limit, or where the host names a time: the milliseconds to wait. */
  readonly wait?: number;
  readonly rateLimited: boolean;
  /** GitHub and Gitea name the permissions that the endpoint takes. */
  readonly permissions?: string;
  /** Whether a git endpoint refused the credentials. A 401 counts only with a challenge, which git servers always send. */
  readonly deniesGit: boolean;

  constructor({ status, headers }: Response, body: string) {
    super(head(oneLine(explanation(body)), 500));
    this.status = status;
    const scope = /required=\[([\w:]+)\]/.exec(this.message)?.[1];
    this.permissions = headers.get("x-accepted-github-permissions") || (scope && `the ${scope} scope`);
    const spent = headers.get("x-ratelimit-remaining") === "0";
    const limited = spent || headers.has("retry-after") || /rate limit/i.test(this.message);
    // GitHub says "submitted too quickly", with a 403 or a 422, when too much is created at once.
    this.rateLimited = status === 429 || (status === 403 && limited) || /submitted too quickly/.test(this.message);
    this.deniesGit = status === 403 ? !this.rateLimited : status === 401 && headers.has("www-authenticate");
    this.wait = waitOf(headers, this.rateLimited && spent) ?? (this.rateLimited ? 60_000 : undefined);
  }

  get temporary(): boolean {
    return this.rateLimited || [408, 500, 502, 503, 504].includes(this.status) || this.status >= 520;
  }

  /** The status and the host's own words, to end a sentence with. */
  get summary(): string {
    return `(${[this.status, this.message].filter(Boolean).join(": ")})`;
  }
}

export function httpErrorIn(error: unknown): HttpError | undefined {
  return error instanceof EverylineError && error.cause instanceof HttpError ? error.cause : undefined;
}

/** For `catch`: turns these statuses into undefined, and throws any other error again, as it does a rate limit. */
export function ignoreStatus(...statuses: number[]) {
  return (error: unknown): undefined => {
    const httpError = httpErrorIn(error);
    if (!httpError || httpError.rateLimited || !statuses.includes(httpError.status)) throw error;
  };
}

export const ignoreNotFound = ignoreStatus(404);

export function toEverylineError(
  httpError: HttpError,
  about: { name: string; needs: string; repository: string },
): EverylineError {
  const { name, repository } = about;
  const { status, summary, wait = 0 } = httpError;
  const needs = `The token needs ${httpError.permissions ?? about.needs}.`;
  const error = (code: ErrorCode, message: string) =>
    new EverylineError(code, message, { cause: httpError, retryable: httpError.temporary });

  if (httpError.rateLimited) {
    return error("rate-limited", `${name} is limiting requests ${summary}. Try again in ${Math.ceil(wait / 1000)} s.`);
  }
  if (status === 401) return error("bad-credentials", `${name} rejected the token ${summary}. It may have expired.`);
  if (status === 423 || (status === 403 && /\b(is|was|an) archived\b/.test(httpError.message))) {
    return archivedError(repository, httpError);
  }
  if (status === 403 && /Actions is not permitted to create/.test(httpError.message)) {
    const setting = '"Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General';
    return error("permission-denied", `${name} refused ${summary}. Turn on ${setting}, or use an app's token.`);
  }
  if (status === 403) return error("permission-denied", `${name} denied access to ${repository} ${summary}. ${needs}`);
  if (status === 404) {
    const advice = "Check the id and baseUrl. A private repository looks the same to a token that has no access to it.";
    return error("repository-not-found", `${name} did not find ${repository} ${summary}. ${advice} ${needs}`);
  }
  return error("host-failed", `${name} failed a request about ${repository} ${summary}.`);
}

export function archivedError(repository: string, cause?: HttpError): EverylineError {
  const message = `${repository} is archived. Unarchive it, or take it out of the task.`;
  return new EverylineError("repository-archived", message, { cause });
}

export function cannotOpenError(repository: string, obstacle: string): EverylineError {
  return new EverylineError("permission-denied", `Cannot open pull requests in ${repository}: ${obstacle}.`);
}

function waitOf(headers: Headers, spent: boolean): number | undefined {
  // Times are on the host's clock, which ours may not match.
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const after = headers.get("retry-after");
  const reset = spent && headers.get("x-ratelimit-reset");
  let wait = Number.NaN;
  if (after) wait = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now;
  else if (reset) wait = Number(reset) * 1000 - now;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** Hosts put their words in `message`, `errors` or `error`, as text, a list, or lists by field. */
function explanation(body: string): string {
  const words = (value: unknown): string[] => {
    if (typeof value === "string") return value ? [value] : [];
    if (typeof value !== "object" || value === null) return [];
    if (Array.isArray(value)) return value.flatMap(words);
    if ("message" in value) return words(value.message);
    return [
      Object.entries(value)
        .map(([key, part]) => `${key} ${words(part).join(", ")}`)
        .join(", "),
    ];
  };
  try {
    const { message, errors, error, error_description } = JSON.parse(body);
    return words([message, errors, error, error_description]).join("; ");
  } catch {
    return body.trimStart().startsWith("<") ? "" : body;
  }
}
