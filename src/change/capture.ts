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
  problem?: {
    code: "submodule-edited" | "nested-repository" | "lfs-file-edited" | "encrypted-file-edited";
    message: string;
  };
  /**
   * A sentence for each thing that the agent seems to have meant, and that the tree lacks. The agent is asked about each
   * once, and those that remain are named in the report.
   */
  leftOut?: string[];
  /** Where the agent's work is, if it is not in the checkout. That folder is kept if the target fails. */
  misplacedAt?: string;
}

/** `crypt` is transcrypt's. It and git-crypt add a suffix for each further key. */
const ENCRYPTING_FILTER = /^(git-crypt|crypt|sops|strongbox|git-agecrypt)(-|$)/;
const PATHS_NAMED = 10;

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
  // Against the commit, not the folder, in which `setup` may have decrypted a file.
  const committed = baseline.origin ?? baseline.tree;
  const whole = committed === baseline.folderTree && tree === folderTree ? edits : await store.compare(committed, tree);
  const problem =
    (await hiddenFiles(store, baseline.tree, hidden)) ??
    brokenSubmodule(whole) ??
    (await unfilteredFile(folder, whole));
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

/** No filter runs here. Most can be done without, as git does without one that is not configured. Two kinds cannot. */
async function unfilteredFile(folder: GitFolder, edits: FileChange[]): Promise<Capture["problem"]> {
  const written = edits.filter(({ after }) => after && after.mode !== "120000");
  if (written.length === 0) return undefined;
  const filters = await folder.filters(edits.map(({ path }) => path));
  return clearText(edits, written, filters) ?? rawLfsFile(edits, written, filters);
}

function clearText(edits: FileChange[], written: FileChange[], filters: Map<string, string>): Capture["problem"] {
  // Ciphertext may move, as long as it stays under its filter.
  const moved = new Set(edits.map(({ path, before }) => `${filters.get(path)} ${before?.id}`));
  const exposed = written.flatMap(({ path, after }) => {
    const filter = filters.get(path) ?? "";
    return ENCRYPTING_FILTER.test(filter) && !moved.has(`${filter} ${after?.id}`) ? `${path} (${filter})` : [];
  });
  if (exposed.length === 0) return undefined;
  const names = exposed.slice(0, PATHS_NAMED).join(", ");
  return {
    code: "encrypted-file-edited",
    message: `everyline cannot run the filter that encrypts ${names}, so the content would be pushed in the clear.`,
  };
}

function rawLfsFile(edits: FileChange[], written: FileChange[], filters: Map<string, string>): Capture["problem"] {
  // A pointer may move. Any other content would be committed raw, or point at an object that nobody uploaded.
  const moved = new Set(edits.map(({ before }) => before?.id));
  const raw = written.find(({ path, after }) => filters.get(path) === "lfs" && !moved.has(after?.id));
  if (!raw) return undefined;
  return {
    code: "lfs-file-edited",
    message: `${raw.path} is kept in Git LFS, and everyline cannot upload its content.`,
  };
}
