import type { PullRequestCommit } from "../../../ports/git-host.ts";
import type { HostCall, HostCommit } from "./dialect.ts";

/** Hosts order commits by date, which a rebase or a wrong clock upsets. This puts each after its parents. */
export async function listCommits({ dialect, api }: HostCall, id: string): Promise<PullRequestCommit[]> {
  const waiting = new Map((await dialect.commits(api, id)).map((commit) => [commit.id, commit]));
  const ordered: PullRequestCommit[] = [];
  function place(commit: HostCommit | undefined) {
    if (!commit) return;
    waiting.delete(commit.id);
    for (const parent of commit.parents) place(waiting.get(parent));
    ordered.push({ id: commit.id, message: commit.message.trim(), merge: commit.parents.length > 1 });
  }
  for (const commit of waiting.values()) place(commit);
  return ordered;
}
