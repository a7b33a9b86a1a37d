import type { PullRequest } from "../../../ports/git-host.ts";
import type { Call, Described } from "./dialect.ts";

export async function find(call: Call, head: string, base: string): Promise<PullRequest | undefined> {
  for await (const found of call.dialect.search(call.api, head, base)) {
    if (found.head === head && found.base === base) return withTrueTip(call, found);
  }
}

export async function reread(call: Call, id: string): Promise<PullRequest> {
  return withTrueTip(call, await call.dialect.get(call.api, id));
}

/** GitHub and GitLab bring a pull request's head up to date some time after a push, so the branch is asked. */
export async function withTrueTip({ repository, dialect, api }: Call, found: Described): Promise<PullRequest> {
  let tip: string | undefined;
  if (found.state === "open") tip = await api.optional((api) => dialect.tip(api, found.head));
  // Not optional: a sweep deletes a branch that is still at this commit.
  if (found.state === "merged") tip = await dialect.mergedTip?.(api, found.id);
  return { ...found, repository, headCommit: tip ?? found.headCommit };
}
