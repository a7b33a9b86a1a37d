import { isDenied } from "../errors.ts";
import type { GitHost, HostCheck } from "../ports/git-host.ts";
import type { RemoteState } from "../run/remote/remote-state.ts";

/** What stands between an open pull request and its merge. */
export async function healthOf(
  host: GitHost,
  { target, tip, pullRequest, history }: RemoteState,
): Promise<{ conflicts?: boolean; checks?: HostCheck[] }> {
  if (!tip || pullRequest?.state !== "open" || pullRequest.base !== target.branch) return {};
  const { repository, fork } = target;
  const [current, checks] = await Promise.all([
    host.getPullRequest?.({ repository, id: pullRequest.id }),
    host.listChecks?.({ repository, commit: tip, ...(fork && { fork }) }).catch((error) => {
      // Reading checks takes a permission of its own, which nothing else here needs.
      if (!isDenied(error)) throw error;
      return undefined;
    }),
  ]);
  // Just after a push, the host's word is still about the commit before it.
  const conflicts = (current?.headCommit === tip ? current.conflicts : undefined) ?? history?.conflicts;
  return { ...(conflicts && { conflicts }), ...(checks?.length ? { checks } : {}) };
}
