import type { FileChange, GitState, GitStore } from "../ports/git-engine.ts";
import type { Problem } from "./problem.ts";

/** Two lines may differ by nothing but the fix, which then makes them equal in a few files. */
const MANY_FILES = 5;
/** How many commits are searched for the place where two branches part. A branch with more is no single fix. */
const SEARCHED = { line: 50, branch: 20 };

/** Finds that all of another branch's files were copied in, as by `git checkout other -- .`, which moves no `HEAD`. */
export async function wholeBranch(
  store: GitStore,
  { commit: start, branches, staged }: GitState,
  change: readonly FileChange[],
): Promise<{ problem?: Problem; question?: string }> {
  // Each branch costs a comparison, which a small change that git has not touched is spared.
  if (change.length < (staged.length > 0 ? 2 : MANY_FILES)) return {};
  const ours = new Map(change.map(({ path, after }) => [path, after?.id]));
  let question: string | undefined;
  for (const [name, tip] of branches) {
    const theirs = (await store.compare(start, tip).catch(() => [])).filter(({ after }) => after);
    // The agent makes its fix on top, so some of the files may differ again.
    const taken = theirs.filter(({ path, after }) => ours.get(path) === after?.id);
    const isWhole = theirs.every(({ path }) => ours.has(path)) && 2 * taken.length >= theirs.length;
    if (theirs.length < 2 || !isWhole) continue;

    const { commits, undoes, overwrites } = await howItDiffers(store, start, tip, taken);
    const areMany = theirs.length >= MANY_FILES;
    const finding = `The change holds all the files in which ${name} differs, and so brings in that whole branch.`;
    if (undoes || (areMany && (overwrites || commits === undefined))) {
      const message = `${finding} Run \`git add --all && git reset --hard ${start}\` in the folder, and make the fix again on top of that.`;
      return { problem: { code: "wrong-branch", message } };
    }
    if (areMany && (commits ?? 0) > 1) question = `${finding} Take out whatever the task does not need.`;
  }
  return { question };
}

/** How many commits the branch has of its own, if it is near, and what its `files` do to the line's own work. */
async function howItDiffers(store: GitStore, start: string, tip: string, files: readonly FileChange[]) {
  const ofLine = new Set(await recentCommits(store, start, SEARCHED.line));
  const ofBranch = await recentCommits(store, tip, SEARCHED.branch);
  const commits = ofBranch.findIndex((id) => ofLine.has(id));
  if (commits < 0) return {};
  // A revision may take back what was done so far, which is to go back to its line.
  if (commits === 0) return { commits };
  const atFork = new Map((await store.compare(ofBranch[commits], start)).map(({ path, before }) => [path, before?.id]));
  return {
    commits,
    undoes: files.some(({ path, after }) => atFork.get(path) === after?.id),
    overwrites: files.some(({ path }) => atFork.has(path)),
  };
}

/** Nearest first, as far as history was fetched. */
async function recentCommits(store: GitStore, tip: string, limit: number): Promise<string[]> {
  const found: string[] = [];
  const reached = new Set([tip]);
  for (const id of reached) {
    const commit = await store.readCommit(id).catch(() => undefined);
    if (commit && found.push(id) === limit) break;
    for (const parent of commit?.parents ?? []) reached.add(parent);
  }
  return found;
}
