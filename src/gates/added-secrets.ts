import { isBlob, readBlobs } from "../change/read-blobs.ts";
import type { FileChange, GitStore } from "../ports/git-engine.ts";
import type { GateInput } from "./gate-input.ts";

/** More suspects than this are not each looked for in the whole tree. */
const MAX_SEARCHED = 100;

/** Where this run's changes hold a secret that the tree did not hold before, in words that do not repeat it. */
export async function addedSecrets({ store, startTree, added, secrets }: GateInput): Promise<string[]> {
  const suspects = new Map<string, string>();
  async function scan(text: string, path: string, place: (line: number) => string) {
    for (const { value, kind, line } of await secrets.find(text, path)) {
      if (!suspects.has(value)) suspects.set(value, `${place(line)} holds a secret (${kind}).`);
    }
  }
  await scan(added.flatMap(({ path, before }) => (before ? [] : path)).join("\n"), "names", () => "A file's name");
  for await (const { path, text } of texts(store, added, "after")) await scan(text, path, (line) => `${path}:${line}`);

  // An old secret is nearly always in a file that the change touches, so the rest of the tree is rarely read.
  for await (const { path, text } of texts(store, suspects.size ? added : [], "before")) {
    for (const { value } of await secrets.find(text, path)) suspects.delete(value);
  }
  const searched = suspects.size && suspects.size <= MAX_SEARCHED ? await store.compare(undefined, startTree) : [];
  for await (const { text } of texts(store, searched, "after")) {
    for (const value of suspects.keys()) if (text.includes(value)) suspects.delete(value);
  }
  return [...suspects.values()];
}

async function* texts(store: GitStore, changes: readonly FileChange[], side: "before" | "after") {
  const files = changes.flatMap(({ path, [side]: entry }) => (isBlob(entry) ? { path, id: entry.id } : []));
  const blobs = readBlobs(
    store,
    files.map(({ id }) => id),
  );
  for (const { path } of files) {
    // Binary files are scanned too. Dropping NULs also exposes a token in a UTF-16 file.
    yield { path, text: new TextDecoder().decode((await blobs.next()).value ?? undefined).replaceAll("\0", "") };
  }
}
