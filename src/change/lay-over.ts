import type { FileChange, GitStore } from "../ports/git-engine.ts";
import { foldersAbove } from "../text/paths.ts";
/** The work's changes over the line as it is now, or the files that both have changed. Contents are never merged. */
export async function layOver(
  store: GitStore,
  work: { base: string; tree: string },
  line: string,
): Promise<{ tree: string } | { both: string[] }> {
  if (work.base === line) return { tree: work.tree };
  const [before, now] = await Promise.all([store.readCommit(work.base), store.readCommit(line)]);
  const [ours, theirs] = await Promise.all([
    store.compare(before.tree, work.tree),
    store.compare(before.tree, now.tree),
  ]);
  const both = clashes(ours, theirs);
  return both.length > 0 ? { both } : { tree: await store.overlay(now.tree, ours) };
}

function clashes(ours: readonly FileChange[], theirs: readonly FileChange[]): string[] {
  const changed = new Set(theirs.map(({ path }) => path));
  // A file on one side and a folder of that name on the other clash too: the overlay would drop one of them.
  const written = theirs.flatMap(({ path, after }) => (after ? path : []));
  const [files, folders] = [new Set(written), new Set(written.flatMap(foldersAbove))];
  const inTheWay = (path: string) => folders.has(path) || foldersAbove(path).some((folder) => files.has(folder));
  return ours.filter(({ path, after }) => changed.has(path) || (after && inTheWay(path))).map(({ path }) => path);
}
