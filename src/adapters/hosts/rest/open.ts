import { EverylineError, messageOf } from "../../../errors.ts";
import type { PullRequest, PullRequestDraft } from "../../../ports/git-host.ts";
import type { HostCall, HostPullRequest } from "./dialect.ts";
import { find } from "./find.ts";
import { cannotOpenError, type HttpError, httpErrorIn } from "./http-error.ts";

/** Labels and reviewers are added afterwards and one by one, so that one bad name cannot fail the rest. */
export async function open(call: HostCall, draft: PullRequestDraft): Promise<PullRequest> {
  const { repository, dialect, api } = call;
  const made = await createOnce(call, draft);
  const warnings = draft.draft && !made.draft ? [`${dialect.name} did not make this pull request a draft.`] : [];
  // After a rate limit or an outage the remaining names are skipped, since each would wait and fail too.
  let outage: string | undefined;

  async function addEach(kind: string, names: string[] | undefined, add: typeof dialect.addLabel, advice: string) {
    const added: string[] = [];
    for (const name of new Set(names)) {
      const failure =
        outage ?? (await add(api, made.id, name).then((wasAdded) => (wasAdded ? undefined : advice), reasonOf));
      if (failure === undefined) added.push(name);
      else warnings.push(`Could not add the ${kind} ${JSON.stringify(name)}. ${failure}`);
    }
    return added;
  }

  function reasonOf(error: unknown) {
    const httpError = httpErrorIn(error);
    const reason = httpError ? `${dialect.name} refused ${httpError.summary}.` : messageOf(error);
    if (error instanceof EverylineError && ["rate-limited", "remote-unreachable"].includes(error.code)) outage = reason;
    return reason;
  }

  const people = draft.reviewers?.map((name) => name.trim().replace(/^@/, ""));
  const labels = await addEach("label", draft.labels, dialect.addLabel, `Check that ${repository} has it.`);
  const reviewers = await addEach("reviewer", people, dialect.addReviewer, "Check the name and their access.");
  return {
    ...made,
    repository,
    headCommit: made.headCommit || draft.headCommit,
    labels: [...new Set([...(made.labels ?? []), ...labels])],
    reviewers: [...new Set([...(made.reviewers ?? []), ...reviewers])],
    ...(warnings.length > 0 && { warnings }),
  };
}

/** A host can make the pull request and still fail to say so. After a failure, this searches for it. */
async function createOnce(call: HostCall, draft: PullRequestDraft): Promise<HostPullRequest> {
  const { dialect, api } = call;
  async function findOpen() {
    const found = await find(call, draft.head, draft.base);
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
  { head, base }: PullRequestDraft,
  cause: HttpError,
) {
  for (const branch of [base, head]) {
    if (await dialect.tip(api, branch)) continue;
    const message = `Cannot open a pull request: ${branch} is not in ${repository}.`;
    return new EverylineError("branch-missing", message, { cause });
  }
  const facts = await api.optional(dialect.repository);
  if (facts?.obstacle) return cannotOpenError(repository, facts.obstacle);
}
