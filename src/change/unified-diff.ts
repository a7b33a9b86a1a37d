import { structuredPatch } from "diff";
import type { FileChange, GitStore, TreeEntry } from "../ports/git-engine.ts";
import { isBlob, readBlobs } from "./read-blobs.ts";

/** Past this, a file is named but not compared. */
const MAX_BYTES = 1 << 20;

/** Each change with its hunks. There are none for a file that is binary or too large to compare. */
export async function* withHunks(store: GitStore, changes: readonly FileChange[]) {
  const ids = changes.flatMap(({ before, after }) => [before, after].filter(isBlob).map(({ id }) => id));
  const blobs = readBlobs(store, ids, MAX_BYTES);
  async function next(entry?: TreeEntry) {
    if (entry && entry.mode !== "160000") return (await blobs.next()).value;
    return new TextEncoder().encode(
      entry
        ? `Subproject commit ${entry.id}
`
        : "",
    );
  }
  for (const change of changes) {
    const [before, after] = [await next(change.before), await next(change.after)];
    const binary = Boolean(before?.includes(0) || after?.includes(0));
    yield {
      ...change,
      content: after ?? undefined,
      binary,
      large: !before || !after,
      hunks: () => (before && after && !binary ? hunksOf(before, after) : undefined),
    };
  }
}

function hunksOf(before: Uint8Array, after: Uint8Array): string | undefined {
  const text = (bytes: Uint8Array) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  // In a unified diff, an empty range starts at the line before it.
  const range = (start: number, lines: number) => `${lines === 0 ? start - 1 : start},${lines}`;
  return structuredPatch("", "", text(before), text(after), "", "", { context: 3, maxEditLength: 3000 })
    ?.hunks.map(
      (h) => `@@ -${range(h.oldStart, h.oldLines)} +${range(h.newStart, h.newLines)} @@\n${h.lines.join("\n")}\n`,
    )
    .join("");
}

/** The changes as `git diff` would show them, with no rename detection. */
export async function unifiedDiff(store: GitStore, changes: readonly FileChange[]): Promise<string> {
  let diff = "";
  for await (const { path, before, after, hunks } of withHunks(store, changes)) {
    const name = (side: string) => (/["\\\p{Cc}]/u.test(path) ? JSON.stringify(`${side}/${path}`) : `${side}/${path}`);
    const [from, to] = [before ? name("a") : "/dev/null", after ? name("b") : "/dev/null"];
    diff += `diff --git ${name("a")} ${name("b")}\n`;
    if (!before || !after) diff += `${after ? "new" : "deleted"} file mode ${(after ?? before)?.mode}\n`;
    else if (before.mode !== after.mode) diff += `old mode ${before.mode}\nnew mode ${after.mode}\n`;
    const text = hunks();
    if (text !== "") diff += text ? `--- ${from}\n+++ ${to}\n${text}` : `Binary files ${from} and ${to} differ\n`;
  }
  return diff;
}
