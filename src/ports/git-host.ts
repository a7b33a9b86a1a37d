import type { PullRequestOptions } from "../task/types.ts";

/** Where a repository is fetched from and pushed to. */
export interface Remote {
  url: string;
  credentials?: { username: string; password: string };
}

export interface PullRequestDraft extends PullRequestOptions {
  repository: string;
  /** The work branch. */
  head: string;
  base: string;
  headCommit: string;
  title: string;
  body: string;
}

export interface PullRequest extends PullRequestDraft {
  id: string;
  url: string;
  state: "open" | "closed" | "merged";
  /** The head's tip. Once merged, the tip that was merged, even if the branch has since moved or gone. */
  headCommit: string;
  /** From `openPullRequest`: the labels, reviewers or draft state that could not be set. */
  warnings?: string[];
}

export interface CallOptions {
  signal?: AbortSignal;
}

export interface MergeOptions extends CallOptions {
  /** The merge is refused unless the head is at this commit. */
  headCommit: string;
  /** Where the host can, the merge is also refused unless the base is at this commit. */
  baseCommit?: string;
  /** The default is `"merge"`. */
  method?: "merge" | "squash";
}

/** Whatever keeps the repositories and their pull requests. Throw an `EverylineError` to say whether to retry. */
export interface GitHost {
  /** Asked again before every fetch and push, so credentials may be short-lived. */
  remote(repository: string, options?: CallOptions): Promise<Remote>;
  /** The newest one with this head and base, whatever its state. Never one from a fork. */
  findPullRequest(
    query: { repository: string; head: string; base: string },
    options?: CallOptions,
  ): Promise<PullRequest | undefined>;
  /** Never makes a second open one for a head and base: it throws, or returns the first. */
  openPullRequest(draft: PullRequestDraft, options?: CallOptions): Promise<PullRequest>;
  /** Changes the title and body, and nothing else. */
  updatePullRequest(
    pullRequest: PullRequest,
    text: { title: string; body: string },
    options?: CallOptions,
  ): Promise<PullRequest>;

  /** The longest text that the host keeps whole, in UTF-16 units. Without it, 255 and 65,536. */
  limits?: { title: number; body: number };
  /** Called before the agent starts. Throws where the host can tell that a push would be refused. */
  checkAccess?(repository: string, options?: CallOptions): Promise<void>;
  /** Every branch, in natural order. */
  listBranches?(repository: string, options?: CallOptions): Promise<string[]>;
  /** Throws `merge-refused` where the head has moved or the host will not merge. A run never calls it; a crew may. */
  mergePullRequest?(pullRequest: PullRequest, options: MergeOptions): Promise<PullRequest>;
}
