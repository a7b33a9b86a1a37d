import type { GitStore, TreeEntry } from "../ports/git-engine.ts";
import { isBlob } from "./read-blobs.ts";

/** Looks into a store's trees by path. It lists each tree only once. */
export interface TreeReader {
  files(tree: string): Promise<ReadonlyMap<string, TreeEntry>>;
  text(tree: string, path: string): Promise<string | undefined>;
}

export function createTreeReader(store: GitStore): TreeReader {
  const list = async (tree: string) =>
    new Map((await store.compare(undefined, tree)).map(({ path, after }) => [path, after as TreeEntry]));
  const listed = new Map<string, ReturnType<typeof list>>();
  const files = (tree: string) =>
    listed.get(tree) ?? (listed.set(tree, list(tree)).get(tree) as ReturnType<typeof list>);
  return { files, text: async (tree, path) => readText(store, (await files(tree)).get(path)) };
}

export async function readText(store: GitStore, entry?: TreeEntry): Promise<string | undefined> {
  return isBlob(entry) ? new TextDecoder().decode((await store.readBlobs([entry.id]))[0]) : undefined;
}
