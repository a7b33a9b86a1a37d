import { EverylineError, messageOf } from "../../../errors.ts";
import type { PullRequest } from "../../../ports/git-host.ts";
import type { PullRequestOptions } from "../../../task/types.ts";
import type { Dialect, HostCall } from "./dialect.ts";
import { httpErrorIn } from "./http-error.ts";

/** The options are set afterwards and one by one, so that one bad name cannot fail the rest. */
export async function applyOptions(
  { repository, dialect, api }: HostCall,
  made: PullRequest,
  wanted: PullRequestOptions,
): Promise<PullRequest> {
  const warnings = wanted.draft && !made.draft ? [`${dialect.name} did not make this pull request a draft.`] : [];
  // After a rate limit or an outage the rest is skipped, since each would wait and fail too.
  let outage: string | undefined;

  async function attempt(what: string, set: () => Promise<boolean | string>, advice = "") {
    const result = outage ?? (await set().catch(reasonOf));
    if (result !== true) warnings.push(`Could not ${what}. ${result || advice}`);
    return result === true;
  }

  function reasonOf(error: unknown) {
    const httpError = httpErrorIn(error);
    const reason = httpError ? `${dialect.name} refused ${httpError.summary}.` : messageOf(error);
    if (error instanceof EverylineError && ["rate-limited", "remote-unreachable"].includes(error.code)) outage = reason;
    return reason;
  }

  async function addEach(kind: string, had: string[] = [], names: string[] = [], add: Dialect["addReviewer"]) {
    const advice = kind === "label" ? `Check that ${repository} has it.` : "Check the name and their access.";
    const all = new Set(had);
    for (const name of new Set(names)) {
      if (await attempt(`add the ${kind} ${JSON.stringify(name)}`, () => add(api, made.id, name), advice))
        all.add(name);
    }
    return [...all];
  }

  const people = (names?: string[]) => names?.map((name) => name.trim().replace(/^@/, ""));
  const set: PullRequestOptions = {
    labels: await addEach("label", made.labels, wanted.labels, dialect.addLabel),
    reviewers: await addEach("reviewer", made.reviewers, people(wanted.reviewers), dialect.addReviewer),
  };
  const { assignees, milestone, autoMerge } = wanted;
  if (assignees) set.assignees = await addEach("assignee", made.assignees, people(assignees), dialect.addAssignee);
  if (milestone) {
    const advice = `Check that it is open in ${repository}, and that the token may set it.`;
    const put = () => dialect.setMilestone(api, made.id, milestone);
    if (await attempt(`set the milestone ${JSON.stringify(milestone)}`, put, advice)) set.milestone = milestone;
  }
  if (autoMerge) {
    const guarded = api.guarded({
      stillWanted: async () => true,
      patience: 16_000,
      lagging: (httpError) => dialect.lagsOnMerge(httpError, api, made.id),
    });
    const turnOn = () => dialect.autoMerge(guarded, made.id, made.headCommit).then(() => true);
    set.autoMerge = await attempt("turn on auto-merge", turnOn);
  }
  return { ...made, ...set, ...(warnings.length > 0 && { warnings }) };
}
