import { EverylineError, messageOf } from "../../../errors.ts";
import type { PullRequest, PullRequestDraft } from "../../../ports/git-host.ts";
import type { Call, Described } from "./dialect.ts";
import { find } from "./find.ts";
import { refusalIn } from "./refusal.ts";

/** Labels and reviewers are added afterwards and one by one, so that a bad name costs nothing but itself. */
export async function open(call: Call, draft: PullRequestDraft): Promise<PullRequest> {
  const { repository, dialect, api } = call;
  const made = await createOnce(call, draft);
  const warnings = draft.draft && !made.draft ? [`${dialect.name} did not make this pull request a draft.`] : [];

  async function addEach(kind: string, names: string[] | undefined, add: typeof dialect.addLabel, advice: string) {
    const added: string[] = [];
    for (const name of new Set(names)) {
      const failure = await add(api, made.id, name).then((took) => (took ? undefined : advice), reasonOf);
      if (failure === undefined) added.push(name);
      else warnings.push(`Could not add the ${kind} ${JSON.stringify(name)}. ${failure}`);
    }
    return added;
  }

  function reasonOf(error: unknown) {
    const refusal = refusalIn(error);
    return refusal ? `${dialect.name} refused ${refusal.said}.` : messageOf(error);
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
    lagging: async (refusal) => Boolean(dialect.lagsOnCreate?.(refusal)) && !(await missingBranch(call, draft)),
  });

  try {
    return await dialect.create(guarded, draft);
  } catch (error) {
    const refusal = refusalIn(error);
    // Asking again while limited can get a token banned, and a limited request was not carried out.
    if (refusal?.rateLimited) throw error;
    const found = await look();
    if (found) return found;
    const missing = refusal && !refusal.passing && (await missingBranch(call, draft));
    if (!missing) throw error;
    const message = `Cannot open a pull request: ${missing} is not in ${call.repository}.`;
    throw new EverylineError("branch-missing", message, { cause: refusal });
  }
}

async function missingBranch({ dialect, api }: Call, { head, base }: PullRequestDraft) {
  for (const branch of [base, head]) if (!(await dialect.tip(api, branch))) return branch;
}
