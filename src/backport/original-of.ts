import { isWorkBranch, workBranchName } from "../branches/work-branch.ts";
import type { GitHost, PullRequest } from "../ports/git-host.ts";
import { sameRepository } from "../ports/pull-request-filter.ts";
import type { RepositorySettings } from "../task/types.ts";
import { digest } from "../text/digest.ts";

/** The id of the task that backports a pull request. Work branches hold it, so it never changes. */
export function backportId(pullRequest: string): string {
  return `backport-${pullRequest.includes("/") ? digest(pullRequest, 12) : pullRequest}`;
}

/** The same for commits that came by no pull request. */
export function commitsTaskId(commits: readonly string[]): string {
  return `commit-${commits[0]?.slice(0, 10)}${commits.length > 1 ? `-${digest(commits.join(), 6)}` : ""}`;
}

/** Where the backport of a pull request to a line is, for `Remotes.findPullRequest`. */
export function backportPlace({ id, workBranch, fork }: RepositorySettings, original: string, branch: string) {
  return { repository: id, branch, workBranch: workBranchName(backportId(original), branch, workBranch), fork };
}

/** What a backport carries: a pull request, by its number, or commits that came by none. */
export type Original = { id: string } | { commits: string[] };

/** What this pull request backports. A stranger's branch of the same name has no original. */
export async function originalOf(
  host: GitHost,
  pullRequest: PullRequest,
  settings: RepositorySettings,
): Promise<Original | undefined> {
  const { head, base, body, fork = settings.id } = pullRequest;
  if (!isWorkBranch(head, settings) || !sameRepository(fork, settings.fork ?? settings.id)) return undefined;
  const isNamedFor = (task: string) => workBranchName(task, base, settings.workBranch) === head;

  // The branch's name has too little of the commits' ids, but the published specification lists them.
  const commits = [...body.matchAll(/^Backport\s((?:[\da-f]{40,64}[,.]\s+)+)/gm)]
    .map(([, list = ""]) => list.match(/\w+/g) as string[])
    .find((ids) => isNamedFor(commitsTaskId(ids)));
  if (commits) return { commits };

  // Where the template hides the task's id, the commits' trailers have it.
  const isHidden = settings.workBranch?.includes("{task}") === false;
  const text = isHidden
    ? ((await host.listCommits?.(pullRequest)) ?? []).map(({ message }) => message).join("\n")
    : head;
  // An id that is no number stands only in the specification.
  const stated = [...body.matchAll(/^Backport pull request\s+(\S+),/gm)].map(([, id = ""]) => id);
  const ids = [...(text.match(/(?<=backport-)\d+/g) ?? []), ...stated];
  const id = ids.find((id) => isNamedFor(backportId(id)));
  return id ? { id } : undefined;
}
