import { EverylineError, messageOf } from "../../../errors.ts";
import type { PullRequest, PullRequestDraft } from "../../../ports/git-host.ts";
import type { Call, Described } from "./dialect.ts";
import { find } from "./find.ts";
import { obstructed, type Refusal, refusalIn } from "./refusal.ts";

/** Labels and reviewers are added afterwards and one by one, so that a bad name costs nothing but itself. */
export async function open(call: Call, draft: PullRequestDraft): Promise<PullRequest> {
  const { repository, dialect, api } = call;
  const made = await createOnce(call, draft);
  const warnings = draft.draft && !made.draft ? [`${dialect.name} did not make this pull request a draft.`] : [];
  // Once the host is limiting us or is gone, each further name would only wait as long again.
  let outage: string | undefined;

  async function addEach(kind: string, names: string[] | undefined, add: typeof dialect.addLabel, advice: string) {
    const added: string[] = [];
    for (const name of new Set(names)) {
      const failure = outage ?? (await add(api, made.id, name).then((took) => (took ? undefined : advice), reasonOf));
      if (failure === undefined) added.push(name);
      else warnings.push(`Could not add the ${kind} ${JSON.stringify(name)}. ${failure}`);
    }
    return added;
  }

  function reasonOf(error: unknown) {
    const refusal = refusalIn(error);
    const reason = refusal ? `${dialect.name} refused ${refusal.said}.` : messageOf(error);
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

/** A host can make the pull request and still answer with an error, or not at all. So every failure ends in a look. */
async function createOnce(call: Call, draft: PullRequestDraft): Promise<Described> {
  const { dialect, api } = call;
  async function look() {
    const found = await find(call, draft.head, draft.base);
    return found?.state === "open" ? found : undefined;
  }
  const guarded = api.guarded({
    stillWanted: async () => !(await look()),
    // GitLab has been seen to take over half a minute to notice a pushed branch.
    patience: 64_000,
    lagging: async (refusal) => dialect.blamesBranch(refusal) && !(await lastingCause(call, draft, refusal)),
  });

  try {
    return await dialect.create(guarded, draft);
  } catch (error) {
    const refusal = refusalIn(error);
    // Asking again while limited can get a token banned, and a limited request was not carried out.
    if (refusal?.rateLimited) throw error;
    const found = await look();
    if (found) return found;
    if (!refusal || !dialect.blamesBranch(refusal)) throw error;
    const message = `${dialect.name} does not yet take a pull request from ${draft.head} ${refusal.said}. Try again.`;
    const late = new EverylineError("host-failed", message, { cause: refusal, retryable: true });
    throw (await lastingCause(call, draft, refusal)) ?? late;
  }
}

/** Why waiting would not help a create that was refused for its branches. */
async function lastingCause({ repository, dialect, api }: Call, { head, base }: PullRequestDraft, cause: Refusal) {
  for (const branch of [base, head]) {
    if (await dialect.tip(api, branch)) continue;
    const message = `Cannot open a pull request: ${branch} is not in ${repository}.`;
    return new EverylineError("branch-missing", message, { cause });
  }
  const facts = await api.optional(dialect.repository);
  if (facts?.obstacle) return obstructed(repository, facts.obstacle);
}
