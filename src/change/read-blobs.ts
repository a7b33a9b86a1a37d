import type { GitStore, TreeEntry } from "../ports/git-engine.ts";

const BATCH_BYTES = 8 << 20;

export function isBlob(entry: TreeEntry | undefined): entry is TreeEntry {
  return entry !== undefined && entry.mode !== "160000";
}

/** Each blob in turn, with few reads and bounded memory. One over `maxBytes` is not read, and comes as `undefined`. */
export async function* readBlobs(store: GitStore, ids: readonly string[], maxBytes = Number.POSITIVE_INFINITY) {
  const sizes = await store.blobSizes(ids);
  const blobs = ids.map((id, i) => ({ id, size: sizes[i] ?? 0 }));
  for (let next = 0; next < blobs.length; ) {
    const start = next;
    for (let bytes = 0; next < blobs.length && bytes < BATCH_BYTES; next++) bytes += blobs[next]?.size ?? 0;
    const batch = blobs.slice(start, next);
    const contents = (await store.readBlobs(batch.flatMap(({ id, size }) => (size > maxBytes ? [] : id)))).values();
    for (const { size } of batch) yield size > maxBytes ? undefined : contents.next().value;
  }
}
