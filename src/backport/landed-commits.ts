import { mergeTrees } from "../change/merge.ts";
import { EverylineError } from "../errors.ts";
import type { Commit, GitStore } from "../ports/git-engine.ts";
import type { PullRequest, PullRequestCommit } from "../ports/git-host.ts";
import { LIMITS } from "../task/limits.ts";

export interface MergeReader {
  store: GitStore;
  fetch(commit: string, options: { fullHistory: boolean }): Promise<unknown>;
  /** The pull request's own commits, parents first. */
  listCommits(): Promise<PullRequestCommit[]>;
}

/** The commits that a merged pull request put on its base, oldest first. No host says how it merged, so git is asked. */
export async function landedCommits(reader: MergeReader, pullRequest: PullRequest): Promise<string[]> {
  const { store, fetch } = reader;
  const { headCommit, mergeCommit = headCommit } = pullRequest;
  await fetch(mergeCommit, { fullHistory: false });
  const last = await store.readCommit(mergeCommit);
  const isFastForward = last.id === headCommit;
  const own = last.parents.length > 1 && !isFastForward ? undefined : await reader.listCommits();
  const mayBeRebase = own?.some(({ message }) => subjectOf(message) === subjectOf(last.message));
  if (own && (own.length < 2 || !mayBeRebase)) return [last.id];

  await fetch(last.id, { fullHistory: true });
  if (!own) return merged(store, last);
  return isFastForward ? fastForwarded(store, pullRequest, own) : rebased(reader, last, headCommit, own);
}

export function subjectOf(message: string): string {
  return (message.trimStart().split("\n", 1)[0] as string).trim();
}

/** A merge commit's own commits, or the merge commit itself where they don't add up to it. */
async function merged(store: GitStore, merge: Commit): Promise<string[]> {
  const base = merge.parents[0] as string;
  const commits = (await store.log(merge.id, base)).filter(({ parents }) => parents.length < 2).reverse();
  const fits = commits.length > 0 && commits.length <= LIMITS.commits;
  return fits && (await replay(store, commits, base)) === merge.tree ? commits.map(({ id }) => id) : [merge.id];
}

async function fastForwarded(store: GitStore, { id, headCommit }: PullRequest, own: readonly PullRequestCommit[]) {
  const all = await Promise.all(own.map((commit) => store.readCommit(commit.id)));
  const commits = all.filter(({ parents }) => parents.length < 2);
  if (commits.length === all.length) return commits.map((commit) => commit.id);
  // The base's tip is the last commit from outside that the branch took in.
  const ids = new Set(all.map((commit) => commit.id));
  const base = all.flatMap(({ parents }) => parents).findLast((parent) => !ids.has(parent)) as string;
  const { tree } = await store.readCommit(headCommit);
  if ((await replay(store, commits, base)) === tree) return commits.map((commit) => commit.id);
  throw new EverylineError(
    "invalid-task",
    `Pull request ${id} was fast-forwarded with a merge commit that has changes of its own, so no list of commits holds exactly its change. Name the commits to backport.`,
  );
}

/** A rebase keeps the subjects and their order, but may drop commits. A squash is a chain of one. */
async function rebased({ store, fetch }: MergeReader, last: Commit, head: string, own: readonly PullRequestCommit[]) {
  const chain: Commit[] = [];
  let subjects = own.filter(({ merge }) => !merge).map(({ message }) => subjectOf(message));
  for (let commit = last; commit.parents.length === 1; commit = await store.readCommit(commit.parents[0] as string)) {
    const at = subjects.lastIndexOf(subjectOf(commit.message));
    if (at < 0) break;
    chain.unshift(commit);
    subjects = subjects.slice(0, at);
  }
  if (chain.length < 2) return [last.id];
  const ids = chain.map(({ id }) => id);

  // Somebody else's commit can have the same subject, such as "Update README.md". The head's own change tells.
  try {
    await fetch(head, { fullHistory: true });
  } catch (error) {
    if (error instanceof EverylineError && error.code === "reference-missing") return ids;
    throw error;
  }
  for (const [i, { parents }] of chain.entries()) {
    const before = parents[0] as string;
    const fork = await store.mergeBase(head, before);
    if (!fork) break;
    const [base, ours, theirs] = [await treeOf(store, fork), await treeOf(store, before), await treeOf(store, head)];
    const { tree, conflicts } = await mergeTrees(store, { base, ours, theirs });
    // An engine that follows no renames may see a conflict, which speaks neither for the chain nor against it.
    if (tree === last.tree || conflicts.length > 0) return ids.slice(i);
  }
  return ids;
}

/** The tree that picking the commits onto `start` gives, unless one of them conflicts. */
async function replay(store: GitStore, commits: readonly Commit[], start: string): Promise<string | undefined> {
  let ours = await treeOf(store, start);
  for (const { parents, tree: theirs } of commits) {
    if (!parents[0]) return undefined;
    const { tree, conflicts } = await mergeTrees(store, { base: await treeOf(store, parents[0]), ours, theirs });
    if (conflicts.length > 0) return undefined;
    ours = tree;
  }
  return ours;
}

async function treeOf(store: GitStore, commit: string): Promise<string> {
  return (await store.readCommit(commit)).tree;
}
