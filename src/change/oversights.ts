import type { FileChange, GitFolder, GitState, GitStore } from "../ports/git-engine.ts";
import { named } from "./problem.ts";

/** What an install, an interpreter or a patch leaves behind. */
const LEFTOVER = /^(?:.*?\/)??(?:node_modules|__pycache__|\.venv)(?=\/)|^.*\.(?:orig|rej)$/;

/** A sentence for each way in which a change may hold more or less than the agent thinks. `installed` is `setup`'s. */
export async function oversights(
  store: GitStore,
  { commit, staged }: GitState,
  { change, installed }: { change: readonly FileChange[]; installed: readonly string[] },
): Promise<string[]> {
  if (change.length === 0) return [];
  const added = change.filter(({ before }) => !before).flatMap(({ path }) => LEFTOVER.exec(path)?.[0] ?? []);
  const leftovers = [...new Set(added)].filter((path) => !installed.includes(path));

  // `git rm --cached` with a new line in .gitignore is the usual way to stop tracking a file.
  const mayUntrack = staged.length > 0 && change.some(({ path }) => path.endsWith(".gitignore"));
  const known = new Set([...staged, ...change].map(({ path }) => path));
  const committed = mayUntrack ? await store.compare(undefined, commit) : [];
  const untracked = committed.map(({ path }) => path).filter((path) => !known.has(path));

  return [
    leftovers.length > 0 &&
      `The change holds what a tool seems to have left: ${named(leftovers)}. Delete what is not meant.`,
    untracked.length > 0 && `The change does not remove ${named(untracked)}. To untrack a file, delete it.`,
  ].flatMap((sentence) => sentence || []);
}

/** A run deletes the folder once its change is published. `board hand-in` need not ask, since a board keeps such a folder. */
export async function stashIn({ inspector }: GitFolder): Promise<string[]> {
  return (await inspector?.hasStash?.()) ? ["The change leaves out what `git stash` holds. Pop it, or drop it."] : [];
}
