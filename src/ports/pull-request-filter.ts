import type { PullRequest, PullRequestFilter } from "./git-host.ts";

/** What a filter means. Hosts narrow a search as they can, and this has the last word. */
export function matches(pullRequest: PullRequest, { repository, head, fork, base, state }: PullRequestFilter): boolean {
  return (
    sameRepository(pullRequest.repository, repository) &&
    (head === undefined ||
      (pullRequest.head === head && sameRepository(pullRequest.fork ?? repository, fork ?? repository))) &&
    (base === undefined || pullRequest.base === base) &&
    (state === undefined || pullRequest.state === state)
  );
}

export function sameRepository(one: string, other: string): boolean {
  const plain = (id: string) => id.toLowerCase().replace(/\.git$/, "");
  return plain(one) === plain(other);
}
