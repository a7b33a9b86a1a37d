import type { FileChange, TreeEntry } from "../../../ports/git-engine.ts";
import { checkId } from "../commit-object.ts";
import { checkName } from "./names.ts";
import type { Objects } from "./objects.ts";
import { type Entry, FOLDER, formatTree, inGitOrder, type Tree } from "./tree-object.ts";

export const NO_ENTRIES: Tree = new Map();

export const folderId = (entry: Entry | undefined) => (entry?.mode === FOLDER ? entry.id : undefined);
export const asFile = (entry: Entry | undefined) => (entry?.mode === FOLDER ? undefined : entry);

export async function compare(objects: Objects, from: string | undefined, to: string): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  async function visit(prefix: string, oldId: string | undefined, newId: string | undefined) {
    if (oldId === newId) return;
    const [was, is] = [
      oldId ? await objects.readTree(oldId) : NO_ENTRIES,
      newId ? await objects.readTree(newId) : NO_ENTRIES,
    ];
    for (const name of new Set([...was.keys(), ...is.keys()])) {
      const [before, after] = [asFile(was.get(name)), asFile(is.get(name))];
      if (before?.id !== after?.id || before?.mode !== after?.mode) {
        changes.push({
          path: prefix + name,
          ...(before && { before: { ...before } }),
          ...(after && { after: { ...after } }),
        });
      }
      const [oldFolder, newFolder] = [folderId(was.get(name)), folderId(is.get(name))];
      if (oldFolder !== newFolder) await visit(`${prefix}${name}/`, oldFolder, newFolder);
    }
  }
  await visit("", from, to);
  return inGitOrder(changes, ({ path }) => path);
}

/** A folder that is being edited. Entries that nothing touches are kept unread. */
type Draft = Map<string, Entry | Draft>;

export async function overlay(objects: Objects, tree: string, changes: readonly FileChange[]): Promise<string> {
  if (changes.length === 0) return tree;
  const root: Draft = new Map(await objects.readTree(tree));

  async function put(path: string, entry: TreeEntry | undefined) {
    const names = path.split("/");
    const last = names.pop() as string;
    let folder = root;
    for (const name of names) {
      let next = folder.get(name);
      if (!(next instanceof Map)) {
        const id = folderId(next);
        // Nothing lies under a file, so there is nothing to delete.
        if (!id && !entry) return;
        next = new Map(id ? await objects.readTree(id) : NO_ENTRIES);
        folder.set(name, next);
      }
      folder = next;
    }
    const present = folder.get(last);
    if (entry) folder.set(last, { mode: entry.mode, id: checkId(entry.id) });
    else if (!(present instanceof Map) && asFile(present)) folder.delete(last);
  }

  async function store(folder: Draft): Promise<string | undefined> {
    const entries = new Map<string, Entry>();
    for (const [name, entry] of folder) {
      const id = entry instanceof Map ? await store(entry) : entry.id;
      if (id) entries.set(name, entry instanceof Map ? { mode: FOLDER, id } : entry);
    }
    return entries.size > 0 || folder === root ? objects.write("tree", formatTree(entries)) : undefined;
  }

  for (const { path, after } of changes) {
    if (after) for (const name of path.split("/")) checkName(name, path, after.mode);
    await put(path, after);
  }
  return (await store(root)) as string;
}
