import ignore, { type Ignore } from "ignore";
import { byteString } from "./isomorphic/tree-object.ts";

/** Whether git ignores a path, given that it ignores no folder above it. A folder's path ends in `/`. */
export type IsIgnored = (path: string) => boolean;

export const MATCH_AS_GIT = { ignorecase: false, allowRelativePaths: true };

/** A rule file's content, with one character per byte. */
export function ruleText(content: Uint8Array): string {
  return Array.from(content, (byte) => String.fromCharCode(byte)).join("");
}

/** Adds the `.gitignore` of the folder at `prefix`, whose rules outrank those above it. */
export function withIgnoreFile(above: IsIgnored, prefix: string, content: Uint8Array): IsIgnored {
  const byDepth: Ignore[] = [];
  let rules: Ignore | undefined;
  return (path) => {
    const relative = byteString(path.slice(prefix.length));
    const depth = relative.slice(0, -1).split("/").length - 1;
    rules ??= ignore(MATCH_AS_GIT).add(ruleText(content));
    // The library also judges the folders above a path, though a deeper file may have taken them back in.
    byDepth[depth] ??= ignore(MATCH_AS_GIT)
      .add(rules)
      .add(Array.from({ length: depth }, (_, i) => `!/${"*/".repeat(i + 1)}`));
    const { ignored, unignored } = byDepth[depth].test(relative);
    return ignored || (!unignored && above(path));
  };
}
