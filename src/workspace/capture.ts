import type { FileChange, GitFolder, GitStore } from "../ports/git-engine.ts";

/**
 * Tells the agent's edits from everything else in its folder. While the folder snapshots as `folderTree`, the work
 * stands at `tree`; the two differ by what commands wrote there. It is JSON, so it can outlive a process.
 */
export interface Baseline {
  tree: string;
  folderTree: string;
  /** The tree that was checked out, once `tree` has moved on from it. */
  origin?: string;
  /** The untracked folders that `setup` made. */
  skip: string[];
  /** The submodules that `setup` filled. */
  nested: string[];
}

export interface Capture {
  tree: string;
  folderTree: string;
  /** An edit that a commit cannot hold. */
  problem?: { code: "submodule-edited" | "nested-repository" | "lfs-file-edited"; message: string };
}

/** The baseline of a fresh checkout of `tree` in which nothing has run. */
export function cleanBaseline(tree: string): Baseline {
  return { tree, folderTree: tree, skip: [], nested: [] };
}

/** The baseline of a checkout of `tree` in which only `setup` and the like have run. */
export async function baselineAfterSetup(folder: GitFolder, tree: string): Promise<Baseline> {
  const skip = await folder.untrackedFolders();
  const { tree: folderTree, nested } = await folder.snapshot({ skip });
  return { tree, folderTree, skip, nested };
}

/** Disowns whatever reached the folder since `last`. Between turns that was a check's code, never the agent. */
export async function disownEdits(folder: GitFolder, baseline: Baseline, last: Capture): Promise<Baseline> {
  const { tree: folderTree } = await folder.snapshot({ skip: baseline.skip });
  if (folderTree === last.folderTree) return baseline;
  return { ...baseline, origin: baseline.origin ?? baseline.tree, tree: last.tree, folderTree };
}

/** The agent's work as a tree. `last` saves the effort where the folder has not changed since. */
export async function capture(
  store: GitStore,
  folder: GitFolder,
  baseline: Baseline,
  last?: Capture,
): Promise<Capture> {
  const { tree: folderTree, nested } = await folder.snapshot({ skip: baseline.skip });
  const hidden = nested.filter((path) => !baseline.nested.includes(path));
  if (folderTree === last?.folderTree && !last.problem && hidden.length === 0) return last;

  const edits = folderTree === baseline.folderTree ? [] : await store.compare(baseline.folderTree, folderTree);
  const tree = baseline.tree === baseline.folderTree ? folderTree : await store.overlay(baseline.tree, edits);
  const whole = baseline.origin ? await store.compare(baseline.origin, tree) : edits;
  const problem =
    (await hiddenFiles(store, baseline.tree, hidden)) ?? brokenSubmodule(whole) ?? (await rawLfsFile(folder, whole));
  return { tree, folderTree, ...(problem && { problem }) };
}

async function hiddenFiles(store: GitStore, tree: string, [path]: string[]): Promise<Capture["problem"]> {
  if (path === undefined) return undefined;
  const files = await store.compare(undefined, tree);
  return files.some((file) => file.path === path && file.after?.mode === "160000")
    ? {
        code: "submodule-edited",
        message: `${path} is a submodule, so files in it cannot be committed. Leave it empty.`,
      }
    : {
        code: "nested-repository",
        message: `${path} is a git repository of its own, so its files cannot be committed.`,
      };
}

function brokenSubmodule(edits: FileChange[]): Capture["problem"] {
  const removed = edits.find(({ before }) => before?.mode === "160000");
  if (!removed || edits.some(({ path }) => path === ".gitmodules")) return undefined;
  return {
    code: "submodule-edited",
    message: `The submodule ${removed.path} is gone, but .gitmodules still lists it.`,
  };
}

async function rawLfsFile(folder: GitFolder, edits: FileChange[]): Promise<Capture["problem"]> {
  // A pointer may move. Any other content would be committed raw, or point at an object that nobody uploaded.
  const moved = new Set(edits.map(({ before }) => before?.id));
  const written = edits.filter(({ after }) => after && after.mode !== "120000" && !moved.has(after.id));
  const [path] = written.length ? await folder.lfsPaths(written.map(({ path }) => path)) : [];
  if (path === undefined) return undefined;
  return { code: "lfs-file-edited", message: `${path} is kept in Git LFS, and everyline cannot upload its content.` };
}
