import type { GitStore } from "../ports/git-engine.ts";

/** How many commits are searched for the place where two branches part. A branch with more is no single fix. */
const SEARCHED = { line: 50, branch: 20 };

/** Where a branch left the line, and how many commits it has of its own. */
export interface Fork {
  commit: string;
  commits: number;
}

/** Gives a function that finds a branch's fork from the line at `start`, if it is near. */
export function forkFinder(store: GitStore, start: string): (tip: string) => Promise<Fork | undefined> {
  let ofLine: Promise<string[]> | undefined;
  return async (tip) => {
    ofLine ??= recentCommits(store, start, SEARCHED.line);
    const line = await ofLine;
    const ofBranch = await recentCommits(store, tip, SEARCHED.branch, line);
    const commit = ofBranch.at(-1);
    return commit && line.includes(commit) ? { commit, commits: ofBranch.length - 1 } : undefined;
  };
}

/** Nearest first, as far as history was fetched, or up to the first of `ends`. */
async function recentCommits(store: GitStore, tip: string, limit: number, ends: string[] = []): Promise<string[]> {
  const found: string[] = [];
  const reached = new Set([tip]);
  for (const id of reached) {
    const commit = await store.readCommit(id).catch(() => undefined);
    if (commit && (found.push(id) === limit || ends.includes(id))) break;
    for (const parent of commit?.parents ?? []) reached.add(parent);
  }
  return found;
}
