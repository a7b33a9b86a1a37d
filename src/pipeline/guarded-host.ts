import { TimedOut, withDeadline } from "../deadline.ts";
import { EverylineError } from "../errors.ts";
import type { CallOptions, GitHost, PullRequest } from "../ports/git-host.ts";
import { refuseSecretText, type Secrets } from "../secrets/secrets.ts";

/** Long enough for an adapter to wait out a rate limit. */
const CALL_TIMEOUT = 15 * 60_000;

/**
 * The git host as the pipeline uses it. No text reaches it without the scan for secrets, and every call ends with
 * `signal` or at a time limit, even if the adapter heeds neither.
 */
export function guardedHost(host: GitHost, secrets: Secrets, signal: AbortSignal): GitHost {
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
    async openPullRequest(draft) {
      await refuseSecretText(secrets, { title: draft.title, body: draft.body });
      return tidy(await call((options) => host.openPullRequest(draft, options)));
    },
    async updatePullRequest(found, text) {
      await refuseSecretText(secrets, text, `${found.title}\n${found.body}`);
      return tidy(await call((options) => host.updatePullRequest(found, text, options)));
    },
    checkAccess: check && ((repository) => call((options) => check(repository, options))),
    mergePullRequest: merge && ((found, how) => call((options) => merge(found, { ...how, ...options })).then(tidy)),
  };
}
