import type { PullRequest } from "../../../ports/git-host.ts";
import type { HostCall, HostPullRequest } from "./dialect.ts";

export async function find(call: HostCall, head: string, base: string): Promise<PullRequest | undefined> {
  for await (const found of call.dialect.search(call.api, head, base)) {
    if (found.head === head && found.base === base) return withCurrentHead(call, found);
  }
}

export async function reread(call: HostCall, id: string): Promise<PullRequest> {
  return withCurrentHead(call, await call.dialect.get(call.api, id));
}

/** GitHub and GitLab bring a pull request's head up to date some time after a push, so the branch is asked. */
export async function withCurrentHead(
  { repository, dialect, api }: HostCall,
  found: HostPullRequest,
): Promise<PullRequest> {
  let tip: string | undefined;
  if (found.state === "open") tip = await api.optional((api) => dialect.tip(api, found.head));
  // A failure is not ignored here: a sweep deletes a branch that is at this commit, so a wrong one could lose work.
  if (found.state === "merged") tip = await dialect.mergedTip?.(api, found.id);
  return { ...found, repository, headCommit: tip ?? found.headCommit };
}
