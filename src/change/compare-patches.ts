import type { FileChange, GitStore } from "../ports/git-engine.ts";
import { withHunks } from "./unified-diff.ts";
/** One way in which a backport's patch is not the original's. A file that was only `moved` has the same edits. */
export type Difference =
  { kind: "moved"; path: string; from: string } | { kind: "edited" | "added" | "left-out"; path: string };

/** Compares the lines that two patches add and remove, file by file. Their context and line numbers may differ. */
export async function comparePatches(
  store: GitStore,
  original: readonly FileChange[],
  backport: readonly FileChange[],
) {
  const [theirs, ours] = await Promise.all([editsByPath(store, original), editsByPath(store, backport)]);
  const unmatched = new Map([...theirs].filter(([path]) => !ours.has(path)));
  const differences: Difference[] = [];
  for (const [path, edits] of ours) {
    const from = theirs.has(path) ? undefined : [...unmatched].find(([, other]) => other === edits)?.[0];
    if (from) differences.push({ kind: "moved", path, from });
    else if (theirs.get(path) !== edits) differences.push({ kind: theirs.has(path) ? "edited" : "added", path });
    if (from) unmatched.delete(from);
  }
  return [...differences, ...[...unmatched.keys()].map((path): Difference => ({ kind: "left-out", path }))];
}

async function editsByPath(store: GitStore, changes: readonly FileChange[]): Promise<Map<string, string>> {
  const edits = new Map<string, string>();
  for await (const { path, before, after, hunks } of withHunks(store, changes)) {
    const lines = hunks()
      ?.split("\n")
      .filter((line) => /^[+-]/.test(line));
    edits.set(path, JSON.stringify([before?.mode !== after?.mode && after?.mode, lines ?? after?.id]));
  }
  return edits;
}
