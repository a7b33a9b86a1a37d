// Codex trims a line before it looks for a header, and Rust's whitespace has a character that `\s` lacks.
const HEADER = /^[\s\u0085]*\*\*\* ([^:]*):(.*)$/s;
const FILE_HEADERS = ["Add File", "Update File", "Delete File", "Move to"];

/** Every path that one of Codex's patches touches. The list is empty if the patch is not understood. */
export function patchPaths(patch: string): string[] {
  if (!patch.trimStart().startsWith("*** Begin Patch")) return [];
  const paths: string[] = [];
  for (const line of patch.split("\n")) {
    const [, header, path = ""] = HEADER.exec(line) ?? [];
    if (header === undefined) continue;
    // An unknown header may change where the patch lands. `Environment ID`, for one, sends it to another machine.
    if (!FILE_HEADERS.includes(header)) return [];
    paths.push(path.replace(/^ /, "").trimEnd());
  }
  return paths;
}
