import { TimedOut, withDeadline } from "../deadline.ts";
import { EverylineError } from "../errors.ts";
import type { CallOptions, GitHost, PullRequest } from "../ports/git-host.ts";

/** Long enough for an adapter to wait out a rate limit. */
const CALL_TIMEOUT = 15 * 60_000;

/** The host, with every call ended by `signal` or a time limit, whether or not the adapter heeds either. */
export function boundedHost(host: GitHost, signal: AbortSignal): GitHost {
  const call = <T>(work: (options: CallOptions) => Promise<T>) =>
    withDeadline(CALL_TIMEOUT, signal, (signal) => work({ signal })).catch((error) => {
      if (!(error instanceof TimedOut)) throw error;
      throw new EverylineError("host-failed", `A call to the git host ${error.message}.`, { retryable: true });
    });
  // Git hosts give null for an empty body, and adapters tend to pass that on.
  const tidy = (pullRequest: PullRequest) => ({ ...pullRequest, body: pullRequest.body ?? "" });
  const check = host.checkAccess?.bind(host);
  const merge = host.mergePullRequest?.bind(host);
  return {
    limits: host.limits,
    remote: (repository) => call((options) => host.remote(repository, options)),
    findPullRequest: (query) =>
      call((options) => host.findPullRequest(query, options)).then((found) => (found ? tidy(found) : undefined)),
    openPullRequest: (draft) => call((options) => host.openPullRequest(draft, options)).then(tidy),
    updatePullRequest: (found, text) => call((options) => host.updatePullRequest(found, text, options)).then(tidy),
    checkAccess: check && ((repository) => call((options) => check(repository, options))),
    mergePullRequest: merge && ((found, how) => call((options) => merge(found, { ...how, ...options })).then(tidy)),
  };
}
