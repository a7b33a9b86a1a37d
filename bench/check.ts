import { git } from "./git.ts";
import type { Line, Origin } from "./origin.ts";

/** `counts` has the number of files that each line's folder held. */
export function checkFolders({ lines }: Origin, counts: Record<string, number>): void {
  for (const { branch, files } of lines) {
    if (counts[branch] !== files)
      throw new Error(`It checked out ${counts[branch] ?? 0} of ${branch}'s ${files} files.`);
  }
}

/** Each line needs a commit of its own among the `pushed` refs: on its tip, with the fix, and with no other file. */
export function checkCommits({ path, lines }: Origin, pushed: string[], fix: string): void {
  const unused = new Set(pushed);
  const fixes = (ref: string, { tip, file }: Line) =>
    git(path, "rev-parse", `${ref}^@`) === tip &&
    git(path, "diff-tree", "-r", "-z", "--name-status", tip, ref) === `M\0${file}\0` &&
    git(path, "diff-tree", "-p", "--text", tip, ref).includes(`\n+${fix.trim()}`);
  for (const line of lines) {
    const ref = [...unused].find((ref) => fixes(ref, line));
    if (!ref) throw new Error(`It pushed no commit on the tip of ${line.branch} that fixes only ${line.file}.`);
    unused.delete(ref);
  }
  if (unused.size > 0) throw new Error(`It also pushed ${[...unused].join(", ")}.`);
}
