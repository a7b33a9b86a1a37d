import { isWorkBranch, workBranchName } from "../branches/work-branch.ts";
import type { GitHost, PullRequest } from "../ports/git-host.ts";
import { sameRepository } from "../ports/pull-request-filter.ts";
import type { RepositorySettings } from "../task/types.ts";
import { backportId } from "./task-from-pull-request.ts";

/** Where the backport of a pull request to a line is, for `Remotes.findPullRequest`. */
export function backportPlace({ id, workBranch, fork }: RepositorySettings, original: string, branch: string) {
  return { repository: id, branch, workBranch: workBranchName(backportId(original), branch, workBranch), fork };
}

/** The number of the pull request that this one backports. A stranger's branch of the same name has none. */
export async function originalOf(host: GitHost, pullRequest: PullRequest, settings: RepositorySettings) {
  const { head, base, fork = settings.id } = pullRequest;
  if (!isWorkBranch(head, settings) || !sameRepository(fork, settings.fork ?? settings.id)) return undefined;
  const namedIn = (text: string) =>
    originalsIn(text).find((id) => backportPlace(settings, id, base).workBranch === head);
  if (settings.workBranch?.includes("{task}") !== false) return namedIn(head);
  // This template hides the task's id, but the commits' trailers have it.
  const commits = (await host.listCommits?.(pullRequest)) ?? [];
  return namedIn(commits.map(({ message }) => message).join("\n"));
}

function originalsIn(text: string): string[] {
  return text.match(/(?<=backport-)\d+/g) ?? [];
}
