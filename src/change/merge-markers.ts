import type { FileChange, GitStore } from "../ports/git-engine.ts";
import { isBinary } from "./merge-versions.ts";
import { isBlob, readBlobs } from "./read-blobs.ts";

// A row of `=` alone is left out, since it also underlines headings.
const MARKER = /^(?:<{7,8}|>{7,8}|\|{7,8}) |^(?:<{7}|>{7})$/gm;
const START = /^<{7}(?: |$)/gm;
const MIDDLE = /^={7}$/gm;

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

/** Of these edits to files with markers, those that leave more rows of `=` than the file has apart from its conflicts. */
export async function filesWithMiddleMarkers(store: GitStore, edits: readonly FileChange[]): Promise<string[]> {
  const blobs = edits.flatMap(({ before, after }) => [before, after].filter(isBlob));
  const [starts, middles] = [await countMarkers(store, blobs, START), await countMarkers(store, blobs, MIDDLE)];
  const inUse = (id?: string) => (middles.get(id) ?? 0) - (starts.get(id) ?? 0);
  return edits.flatMap(({ path, before, after }) =>
    starts.get(before?.id) && inUse(after?.id) > inUse(before?.id) ? path : [],
  );
}

async function countMarkers(store: GitStore, blobs: readonly { id: string }[], marker = MARKER) {
  const ids = [...new Set(blobs.map(({ id }) => id))];
  const counts = new Map<string | undefined, number>();
  for await (const content of readBlobs(store, ids)) {
    const text = content && !isBinary(content) ? new TextDecoder().decode(content) : "";
    counts.set(ids[counts.size], text.match(marker)?.length ?? 0);
  }
  return counts;
}
