import { type ErrorCode, EverylineError } from "../../../errors.ts";
import { head, oneLine } from "../../../text/plain.ts";

/** A reply that is not a success. It is the `cause` of the error that callers see. */
export class Refusal extends Error {
  readonly status: number;
  /** For a rate limit, or where the host names a time: the milliseconds to wait. */
  readonly wait?: number;
  readonly rateLimited: boolean;
  /** GitHub names the permissions that the endpoint takes. */
  readonly permissions?: string;
  /** From one of git's endpoints, whether it refuses these credentials. Git's own 401 comes with a challenge. */
  readonly deniesGit: boolean;

  constructor({ status, headers }: Response, body: string) {
    super(head(oneLine(explanation(body)), 500));
    this.status = status;
    this.permissions = headers.get("x-accepted-github-permissions") || undefined;
    const spent = headers.get("x-ratelimit-remaining") === "0";
    const limited = spent || headers.has("retry-after") || /rate limit/i.test(this.message);
    // The last is how GitHub limits the making of content, with a 403 or a 422.
    this.rateLimited = status === 429 || (status === 403 && limited) || /submitted too quickly/.test(this.message);
    this.deniesGit = status === 403 ? !this.rateLimited : status === 401 && headers.has("www-authenticate");
    this.wait = waitOf(headers, this.rateLimited && spent) ?? (this.rateLimited ? 60_000 : undefined);
  }

  get passing(): boolean {
    return this.rateLimited || [408, 500, 502, 503, 504].includes(this.status) || this.status >= 520;
  }

  /** The status and the host's own words, to end a sentence with. */
  get said(): string {
    return `(${[this.status, this.message].filter(Boolean).join(": ")})`;
  }
}

export function refusalIn(error: unknown): Refusal | undefined {
  return error instanceof EverylineError && error.cause instanceof Refusal ? error.cause : undefined;
}

/** For `catch`, where a 404 is an answer. */
export function absent(error: unknown): undefined {
  if (refusalIn(error)?.status !== 404) throw error;
}

export function explain(refusal: Refusal, about: { name: string; needs: string; repository: string }): EverylineError {
  const { name, repository } = about;
  const { status, said, wait = 0 } = refusal;
  const needs = `The token needs ${refusal.permissions ?? about.needs}.`;
  const error = (code: ErrorCode, message: string) =>
    new EverylineError(code, message, { cause: refusal, retryable: refusal.passing });

  if (refusal.rateLimited) {
    return error("rate-limited", `${name} is limiting requests ${said}. Try again in ${Math.ceil(wait / 1000)} s.`);
  }
  if (status === 401) return error("bad-credentials", `${name} rejected the token ${said}. It may have expired.`);
  if (status === 423 || (status === 403 && /\b(is|was|an) archived\b/.test(refusal.message))) {
    return archived(repository, refusal);
  }
  if (status === 403) return error("permission-denied", `${name} denied access to ${repository} ${said}. ${needs}`);
  if (status === 404) {
    const advice = "Check the id and baseUrl. A private repository looks the same to a token that has no access to it.";
    return error("repository-not-found", `${name} did not find ${repository} ${said}. ${advice} ${needs}`);
  }
  return error("host-failed", `${name} failed a request about ${repository} ${said}.`);
}

export function archived(repository: string, cause?: Refusal): EverylineError {
  const message = `${repository} is archived. Unarchive it, or take it out of the task.`;
  return new EverylineError("repository-archived", message, { cause });
}

export function obstructed(repository: string, obstacle: string): EverylineError {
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
