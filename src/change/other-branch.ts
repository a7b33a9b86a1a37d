import type { FileChange, FolderInspector, GitState, GitStore } from "../ports/git-engine.ts";
import { named, type Problem } from "./problem.ts";

/** Finds that the folder was switched to, merged with or reset to a commit other than the one that was checked out. */
export async function otherBranch(
  store: GitStore,
  inspector: FolderInspector,
  { commit: start, branches, foreign, resetFrom, hasSquash }: GitState,
  change: readonly FileChange[],
): Promise<Problem | undefined> {
  const nameOf = (commit: string) => [...branches].find(([, tip]) => tip === commit)?.[0] ?? `the commit ${commit}`;
  const ours = new Map(change.map(({ path, after }) => [path, after?.id]));
  const takenFrom = async (commit: string) => {
    const theirs = await store.compare(start, commit).catch(() => []);
    return theirs.filter(({ path, after }) => after && ours.get(path) === after.id).map(({ path }) => path);
  };

  let [other] = foreign;
  for (const tip of hasSquash ? branches.values() : []) if (!other && (await takenFrom(tip)).length > 0) other = tip;
  if (other) {
    const message =
      `The folder was switched to, merged with or reset to ${nameOf(other)}, so the change would hold all that ` +
      `differs there. Run \`git reset --hard ${start}\` in it, and make the fix again on top of that.`;
    return { code: "wrong-branch", message };
  }
  if (!resetFrom) return undefined;

  // A reset without `--hard` puts HEAD back, and leaves the other branch's files as they were.
  for (const commit of resetFrom.commits) {
    const left: string[] = [];
    for (const path of await takenFrom(commit)) {
      if (((await inspector.dates(path))?.changed ?? resetFrom.time) < resetFrom.time) left.push(path);
    }
    if (left.length === 0) continue;
    const message =
      `The folder was reset, but still holds files from ${nameOf(commit)}: ${named(left)}. ` +
      `Run \`git add --all && git reset --hard ${start}\` in it, and make the fix again on top of that.`;
    return { code: "wrong-branch", message };
  }
  return undefined;
}
