import type { FileChange, GitStore } from "../ports/git-engine.ts";
import { isBlob } from "../workspace/describe-change.ts";
import { findSecrets } from "./secrets.ts";

const BATCH_BYTES = 8 << 20;

/** Where the changes hold a secret that `startTree` did not, in words that do not repeat it. */
export async function addedSecrets(store: GitStore, startTree: string, changes: readonly FileChange[]) {
  const names = await findSecrets(changes.flatMap(({ path, before }) => (before ? [] : path)).join("\n"));
  let found = names.map((secret) => ({ ...secret, place: "A file's name" }));
  for await (const { path, text } of texts(store, changes, "after")) {
    for (const secret of await findSecrets(text, path)) found.push({ ...secret, place: `${path}:${secret.line}` });
  }

  const dropOld = async (files: AsyncIterable<{ text: string }>) => {
    for await (const { text } of files) found = found.filter(({ value }) => !text.includes(value));
  };
  // An old secret is nearly always in a file that the change touches, so the rest of the tree is rarely read.
  if (found.length) await dropOld(texts(store, changes, "before"));
  if (found.length) await dropOld(texts(store, await store.compare(undefined, startTree), "after"));
  return found.map(({ place, kind }) => `${place} holds a secret (${kind}).`);
}

async function* texts(store: GitStore, changes: readonly FileChange[], side: "before" | "after") {
  const files = changes.flatMap(({ path, [side]: entry }) => (isBlob(entry) ? { path, id: entry.id } : []));
  const sizes = await store.blobSizes(files.map(({ id }) => id));
  for (let next = 0; next < files.length; ) {
    const start = next;
    for (let bytes = 0; next < files.length && bytes < BATCH_BYTES; next++) bytes += sizes[next] ?? 0;
    const batch = files.slice(start, next);
    const blobs = await store.readBlobs(batch.map(({ id }) => id));
    for (const [i, { path }] of batch.entries()) {
      // Binary files are scanned too. Dropping NULs also exposes a token in a UTF-16 file.
      yield { path, text: new TextDecoder().decode(blobs[i]).replaceAll("\0", "") };
    }
  }
}
