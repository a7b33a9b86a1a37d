// What stands between an open pull request and its merge.
import { mergeTrees } from "../change/merge.ts";
import { EverylineError } from "../errors.ts";
import type { WorkPlace } from "../pipeline/forks.ts";
import type { GitStore } from "../ports/git-engine.ts";
import type { GitHost } from "../ports/git-host.ts";
import type { RemoteState } from "../run/remote/remote-state.ts";

/** What the git host says. Undefined unless a pull request into the line is open. */
export async function askHost(host: GitHost, { target, base, tip, pullRequest }: RemoteState) {
  if (!base || !tip || pullRequest?.state !== "open" || pullRequest.base !== target.branch) return undefined;
  const { repository, fork } = target;
  const [current, checks] = await Promise.all([
    host.getPullRequest?.({ repository, id: pullRequest.id }),
    host.listChecks?.({ repository, commit: tip, ...(fork && { fork }) }).catch((error) => {
      // Reading checks takes a permission of its own, which nothing else here needs.
      if (!(error instanceof EverylineError) || error.code !== "permission-denied") throw error;
      return undefined;
    }),
  ]);
  // Just after a push, the host's word is still about the commit before it.
  return { conflicts: current?.headCommit === tip ? current.conflicts : undefined, checks };
}

/** Merges as a git host would, so additions to a changelog conflict too. The store holds `tips` with full history. */
export async function conflictsInTrial(store: GitStore, target: WorkPlace, tips?: ReadonlyMap<string, string>) {
  const [line = "", work = ""] = [tips?.get(target.branch), tips?.get(target.workBranch)];
  const start = await store.mergeBase(work, line);
  if (!start) return true;
  const treeOf = async (commit: string) => (await store.readCommit(commit)).tree;
  const trees = { base: await treeOf(start), ours: await treeOf(line), theirs: await treeOf(work) };
  return (await mergeTrees(store, trees)).conflicts.length > 0;
}
