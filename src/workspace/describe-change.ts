import { structuredPatch } from "diff";
import type { FileChange, GitStore, TreeEntry } from "../ports/git-engine.ts";

/** Past this, a file is named but not compared. */
const MAX_DIFF_BYTES = 1 << 20;

export function kindOf({ before, after }: FileChange): "new" | "deleted" | "changed" {
  return before ? (after ? "changed" : "deleted") : "new";
}

/** A unified diff for a reader, with new and binary files marked. It stops comparing once it is past `length`. */
export async function describeChange(store: GitStore, changes: readonly FileChange[], length: number) {
  const ids = [...new Set(changes.flatMap(({ before, after }) => [before, after].filter(isBlob).map(({ id }) => id)))];
  const sizes = await store.blobSizes(ids);
  const large = new Set(ids.filter((_, i) => (sizes[i] ?? 0) > MAX_DIFF_BYTES));

  const files: string[] = [];
  let diff = "";
  let complete = true;
  for (const change of changes) {
    const { path, before, after } = change;
    const blobs = [before, after].filter(isBlob).map(({ id }) => id);
    const notes: string[] = [kindOf(change)];
    if (after && after.mode !== (before?.mode ?? "100644")) notes.push(`mode ${after.mode}`);
    const contents = blobs.some((id) => large.has(id)) ? undefined : await store.readBlobs(blobs);
    if (contents?.some((bytes) => bytes.includes(0))) notes.push("binary");
    else {
      const text = (entry?: TreeEntry) =>
        isBlob(entry) ? new TextDecoder().decode(contents?.[blobs.indexOf(entry.id)]) : "";
      const patch = contents && diff.length < length ? hunks(text(before), text(after)) : undefined;
      if (patch === undefined) complete = false;
      else diff += `--- a/${path}\n+++ b/${path}\n${patch}`;
      if (!contents) notes.push("large");
    }
    files.push(`${path} (${notes.join(", ")})`);
  }
  return { files, diff, complete: complete && diff.length <= length };
}

function hunks(before: string, after: string): string | undefined {
  return structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: 3000 })
    ?.hunks.map((h) => `@@ -${h.oldStart},${h.oldLines} +${h.newStart},${h.newLines} @@\n${h.lines.join("\n")}\n`)
    .join("");
}

export function isBlob(entry: TreeEntry | undefined): entry is TreeEntry {
  return entry !== undefined && entry.mode !== "160000";
}
