import type { GitStore } from "../ports/git-engine.ts";
import { isBinary } from "./merge-versions.ts";
import { isBlob, readBlobs } from "./read-blobs.ts";

// A row of `=` alone is left out, since it also underlines headings.
const MARKER = /^(?:<{7,8}|>{7,8}|\|{7,8}) |^(?:<{7}|>{7})$/gm;

/** The files of `tree` that hold more conflict markers than they did in `base`. A file that was only moved has none. */
export async function filesWithMarkers(store: GitStore, base: string, tree: string): Promise<string[]> {
  const changes = await store.compare(base, tree);
  const old = new Set(changes.map(({ before }) => before?.id));
  const written = changes.flatMap(({ path, before, after }) =>
    isBlob(after) && !old.has(after.id) ? { path, before, id: after.id } : [],
  );
  const now = await countMarkers(store, written);
  const suspects = written.filter(({ id }) => now.get(id));
  const earlier = await countMarkers(store, suspects.map(({ before }) => before).filter(isBlob));
  return suspects
    .filter(({ id, before }) => (now.get(id) ?? 0) > (earlier.get(before?.id) ?? 0))
    .map(({ path }) => path);
}

async function countMarkers(store: GitStore, blobs: readonly { id: string }[]) {
  const ids = [...new Set(blobs.map(({ id }) => id))];
  const counts = new Map<string | undefined, number>();
  for await (const content of readBlobs(store, ids)) {
    const text = content && !isBinary(content) ? new TextDecoder().decode(content) : "";
    counts.set(ids[counts.size], text.match(MARKER)?.length ?? 0);
  }
  return counts;
}
