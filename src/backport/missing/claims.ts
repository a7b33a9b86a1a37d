import type { Commit } from "../../ports/git-engine.ts";

/** A fix, with the other names by which a backport may refer to it. */
export interface Candidate {
  commit: Commit;
  /** The merge that brought it, which a backport may have picked as a whole. */
  merge?: string;
  pullRequest?: string;
}

/** What commit messages and pull requests say that they carry: commit ids, whole or their start, and `#7`. */
export type Claims = ReadonlySet<string>;

const SHORTEST_ID = 7;

/** Git's `-x` line, the Linux kernel's `commit … upstream`, and our trailer for the backport of a pull request. */
export function claimsIn(message: string): string[] {
  const picked = message.match(
    /(?<=cherry[ -]picked from commit )[\da-f]{7,64}|(?<=^commit )[\da-f]{7,64}(?= upstream)/gim,
  );
  const originals = message.match(/(?<=^[ \t]*Everyline-Task: backport-)\d+(?=\s|$)/gm) ?? [];
  // A backport that has several commits may have been merged only in part, and then those that it names are all it has.
  return picked ?? originals.map((id) => `#${id}`);
}

export function isClaimed({ commit, merge, pullRequest }: Candidate, claims: Claims): boolean {
  if (claims.size === 0) return false;
  // A fix that was itself picked, from a line or from elsewhere, also goes by that commit's id.
  const ids = [commit.id, merge ?? "", ...claimsIn(commit.message).filter((name) => !name.startsWith("#"))];
  const isNamed = (id: string) => {
    for (let length = id.length; length >= SHORTEST_ID; length--) if (claims.has(id.slice(0, length))) return true;
    return false;
  };
  return ids.some(isNamed) || claims.has(`#${pullRequest}`);
}
