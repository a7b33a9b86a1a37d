import { EverylineError } from "../../../errors.ts";
import type { PullRequest, PullRequestDraft } from "../../../ports/git-host.ts";
import { obstacleIn } from "./access.ts";
import { applyOptions } from "./apply-options.ts";
import type { HostCall, HostPullRequest } from "./dialect.ts";
import { find } from "./find.ts";
import { cannotOpenError, type HttpError, httpErrorIn } from "./http-error.ts";

export async function open(call: HostCall, draft: PullRequestDraft): Promise<PullRequest> {
  const made = await createOnce(call, draft);
  const headCommit = made.headCommit || draft.headCommit;
  return applyOptions(call, { ...made, repository: call.repository, fork: draft.fork, headCommit }, draft);
}

/** A host can make the pull request and still fail to say so. After a failure, this searches for it. */
async function createOnce(call: HostCall, draft: PullRequestDraft): Promise<HostPullRequest> {
  const { dialect, api } = call;
  async function findOpen() {
    const found = await find(call, { head: draft.head, base: draft.base, fork: draft.fork });
    return found?.state === "open" ? found : undefined;
  }
  const guarded = api.guarded({
    stillWanted: async () => !(await findOpen()),
    // GitLab has been seen to take over half a minute to notice a pushed branch.
    patience: 64_000,
    lagging: async (httpError) => dialect.blamesBranch(httpError) && !(await permanentCause(call, draft, httpError)),
  });

  try {
    return await dialect.create(guarded, draft);
  } catch (error) {
    const httpError = httpErrorIn(error);
    // Asking again while limited can get a token banned, and a limited request was not carried out.
    if (httpError?.rateLimited) throw error;
    const found = await findOpen();
    if (found) return found;
    if (!httpError || !dialect.blamesBranch(httpError)) throw error;
    const message = `${dialect.name} does not yet take a pull request from ${draft.head} ${httpError.summary}. Try again.`;
    const late = new EverylineError("host-failed", message, { cause: httpError, retryable: true });
    throw (await permanentCause(call, draft, httpError)) ?? late;
  }
}

/** Why waiting would not help a create that was refused for its branches. */
async function permanentCause(
  { repository, dialect, api }: HostCall,
  { head, base, fork }: PullRequestDraft,
  cause: HttpError,
) {
  for (const [holder, branch] of [
    [api, base],
    [api.of(fork), head],
  ] as const) {
    if (await dialect.tip(holder, branch)) continue;
    const message = `Cannot open a pull request: ${branch} is not in ${holder.repository}.`;
    return new EverylineError("branch-missing", message, { cause });
  }
  const facts = await api.optional(dialect.repository);
  const obstacle = facts && obstacleIn(facts, { fork });
  if (obstacle) return cannotOpenError(repository, obstacle);
}
