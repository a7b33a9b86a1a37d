import { structuredPatch } from "diff";
import type { FileChange, GitStore, TreeEntry } from "../ports/git-engine.ts";
import { isBlob, readBlobs } from "./read-blobs.ts";

/** Past this, a file is named but not compared. */
const MAX_DIFF_BYTES = 1 << 20;

export function kindOf({ before, after }: FileChange): "new" | "deleted" | "changed" {
  return before ? (after ? "changed" : "deleted") : "new";
}

/** A unified diff for a reader, in which binary and generated files are only named. It stops comparing once it is past `length`. */
export async function describeChange(store: GitStore, changes: readonly FileChange[], length: number) {
  const ids = changes.flatMap(({ before, after }) => [before, after].filter(isBlob).map(({ id }) => id));
  const blobs = readBlobs(store, ids, MAX_DIFF_BYTES);
  const next = async (entry?: TreeEntry) => (isBlob(entry) ? (await blobs.next()).value : new Uint8Array());

  const files: string[] = [];
  let diff = "";
  let complete = true;
  for (const change of changes) {
    const { path, before, after } = change;
    const [old, now] = [await next(before), await next(after)];
    const binary = old?.includes(0) || now?.includes(0);
    const generated = !binary && now && isGenerated(path, now);
    const mode = after && after.mode !== (before?.mode ?? "100644") && `mode ${after.mode}`;
    const notes = [kindOf(change), mode, binary && "binary", generated && "generated", !(old && now) && "large"];
    files.push(`${path} (${notes.filter(Boolean).join(", ")})`);
    if (binary || generated) continue;

    const patch = old && now && diff.length < length ? hunks(old, now) : undefined;
    if (patch === undefined) complete = false;
    else diff += `--- a/${path}\n+++ b/${path}\n${patch}`;
  }
  return { files, diff, complete: complete && diff.length <= length };
}

const GENERATED_NAME = /(?:\.min\.\w+|\.map|\.lock|-lock\.(?:json|yaml)|(?:^|\/)go\.sum)$/;
const GENERATED_HEADER = /@generated\b|Code generated .* DO NOT EDIT/;

function isGenerated(path: string, content: Uint8Array): boolean {
  const lines = content.reduce((sum, byte) => sum + Number(byte === 10), 1);
  const isMinified = content.length / lines > 1000;
  return (
    isMinified || GENERATED_NAME.test(path) || GENERATED_HEADER.test(new TextDecoder().decode(content.subarray(0, 500)))
  );
}

function hunks(before: Uint8Array, after: Uint8Array): string | undefined {
  const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
  return structuredPatch("", "", text(before), text(after), "", "", { context: 3, maxEditLength: 3000 })
    ?.hunks.map((h) => `@@ -${h.oldStart},${h.oldLines} +${h.newStart},${h.newLines} @@\n${h.lines.join("\n")}\n`)
    .join("");
}
