import { EverylineError } from "../../../errors.ts";
import type { MergeOptions, PullRequest } from "../../../ports/git-host.ts";
import type { HostCall } from "./dialect.ts";
import { reread } from "./find.ts";
import { httpErrorIn } from "./http-error.ts";

/** GitLab answers 401 to a good token whose role may not merge into a protected branch. */
const WILL_NOT_MERGE = [400, 401, 404, 405, 406, 409, 422];

/** Safe to repeat: a pull request that is already merged at `headCommit` is returned as it is. */
export async function merge(call: HostCall, id: string, options: MergeOptions): Promise<PullRequest> {
  const { dialect, api } = call;
  const { headCommit, baseCommit, method = "merge" } = options;
  const refused = ({ url }: PullRequest, reason: string, cause?: unknown) =>
    new EverylineError("merge-refused", `Cannot merge ${url}: ${reason}.`, { cause });

  async function check() {
    const now = await reread(call, id);
    if (now.headCommit !== headCommit) throw refused(now, `its head is at ${now.headCommit}, not ${headCommit}`);
    if (now.state === "merged") return now;
    if (now.state === "closed") throw refused(now, "it is closed");
    if (now.draft) throw refused(now, "it is a draft");
    // No host takes an expected base with the merge, so a push between this check and the merge goes unseen.
    const baseTip = baseCommit && (await dialect.tip(api, now.base));
    if (baseTip && baseTip !== baseCommit) throw refused(now, `${now.base} is no longer at ${baseCommit}`);
    return now;
  }

  const before = await check();
  if (before.state === "merged") return before;
  const guarded = api.guarded({
    stillWanted: async () => (await check()).state === "open",
    patience: 16_000,
    lagging: (httpError) => dialect.lagsOnMerge(httpError, api, id),
  });
  try {
    await dialect.merge(guarded, id, { headCommit, method });
    return { ...before, state: "merged", conflicts: undefined };
  } catch (error) {
    const httpError = httpErrorIn(error);
    if (httpError?.rateLimited) throw error;
    const after = await check();
    if (after.state === "merged") return after;
    if (!httpError || !WILL_NOT_MERGE.includes(httpError.status)) throw error;
    const advice = `Look for a conflict, or a rule that protects ${after.base}`;
    throw refused(after, `${dialect.name} refused ${httpError.summary}. ${advice}`, httpError);
  }
}
