import { EverylineError } from "../errors.ts";
import { refuseUnknownKeys } from "../input/known-keys.ts";
import type { GitEngine } from "../ports/git-engine.ts";
import type { GitHost, PullRequest, Remote } from "../ports/git-host.ts";

export interface MemoryHostOptions {
  /** Each repository's path or git URL, by its id. */
  remotes: Readonly<Record<string, string | Remote>>;
  /** With an engine, an open pull request's `headCommit` follows its branch, as on a real host. */
  git?: GitEngine;
}

export interface MemoryHost extends GitHost {
  /** Every pull request, oldest first. These are the host's own records: the port's methods give copies. */
  pullRequests: PullRequest[];
  /** Does what a person would do on the host, such as `{ state: "merged" }` or `{ body }`. No branch moves. */
  edit(pullRequest: { url: string }, changes: Partial<PullRequest>): PullRequest;
}

/** A git host for tests. The repositories are real, and the pull requests live in an array. */
export function memoryHost(options: MemoryHostOptions): MemoryHost {
  refuseUnknownKeys(options, ["remotes", "git"], "memoryHost options");
  const { remotes, git } = options;
  const pullRequests: PullRequest[] = [];

  const remote = async (repository: string): Promise<Remote> => {
    const found = Object.hasOwn(remotes, repository) ? remotes[repository] : undefined;
    if (!found) throw new EverylineError("repository-not-found", `${repository} is not among memoryHost's remotes.`);
    return typeof found === "string" ? { url: found } : found;
  };
  const matching = ({ repository, head, base }: Pick<PullRequest, "repository" | "head" | "base">) =>
    pullRequests.filter((other) => other.repository === repository && other.head === head && other.base === base);
  const edit: MemoryHost["edit"] = ({ url }, changes) => {
    const stored = pullRequests.find((other) => other.url === url);
    if (!stored) throw new EverylineError("host-failed", `There is no pull request at ${url}.`);
    return structuredClone(Object.assign(stored, changes));
  };

  return {
    pullRequests,
    edit,
    remote,
    async findPullRequest(query, how) {
      const found = matching(query).at(-1);
      if (git && found?.state === "open") {
        const branches = await git.listBranches(await remote(found.repository), how);
        found.headCommit = branches.get(found.head) ?? found.headCommit;
      }
      return structuredClone(found);
    },
    async openPullRequest(draft) {
      await remote(draft.repository);
      if (matching(draft).some(({ state }) => state === "open")) {
        throw new EverylineError(
          "host-failed",
          `A pull request from ${draft.head} into ${draft.base} is already open.`,
        );
      }
      const id = String(pullRequests.length + 1);
      const opened: PullRequest = { ...draft, id, url: `memory://pulls/${draft.repository}/${id}`, state: "open" };
      pullRequests.push(structuredClone(opened));
      return opened;
    },
    updatePullRequest: async (pullRequest, { title, body }) => edit(pullRequest, { title, body }),
  };
}
