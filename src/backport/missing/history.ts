import type { Commit } from "../../ports/git-engine.ts";
import { subjectOf } from "../landed-commits.ts";
import { netEffect, type Patch } from "./patches.ts";

/** The branch's own chain of commits, newest first. `commits` has the tip first. */
export function mainline(commits: readonly Commit[]): Commit[] {
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const chain: Commit[] = [];
  for (let commit = commits[0]; commit; commit = byId.get(commit.parents[0] ?? "")) chain.push(commit);
  return chain;
}

/** For each commit that a merge brought to the branch, that merge. `commits` has the tip first. */
export function mergesThatBrought(commits: readonly Commit[]): Map<string, Commit> {
  const unplaced = new Map(commits.map((commit) => [commit.id, commit]));
  const chain = mainline(commits);
  for (const { id } of chain) unplaced.delete(id);
  const merges = new Map<string, Commit>();
  for (const merge of chain.reverse()) {
    const waiting = merge.parents.slice(1);
    for (const id of waiting) {
      const commit = unplaced.get(id);
      if (!commit) continue;
      unplaced.delete(id);
      merges.set(id, merge);
      waiting.push(...commit.parents);
    }
  }
  return merges;
}

/** The pull request that a git host's default message for a squash or a merge names. */
export function pullRequestIn({ message }: Commit): string | undefined {
  const inSubject = /\(#(\d+)\)(?: from \S+ into \S+)?$|^Merge pull request #(\d+)/.exec(subjectOf(message));
  return (
    inSubject?.[1] ?? inSubject?.[2] ?? /^(?:See merge request \S*!|Reviewed-on: \S+\/pulls\/)(\d+)/m.exec(message)?.[1]
  );
}

/** The subject without the number that a squash adds. */
export function titleOf({ message }: Commit): string {
  return subjectOf(message).replace(/(?: \(#\d+\))+$/, "");
}

/**
 * The commits that no later one has taken back, newest first like `commits`. A revert is known by its message or, where
 * `patches` has both, by its patch. One that is itself reverted takes nothing back.
 */
export function withoutReverted(commits: readonly Commit[], patches?: ReadonlyMap<string, Patch>): Commit[] {
  const merges = mergesThatBrought(commits);
  const ids: string[] = [];
  const [titles, effects] = [new Set<string>(), new Set<string>()];
  return commits.filter((commit) => {
    const patch = patches?.get(commit.id);
    const isNamed = ids.some((id) => commit.id.startsWith(id) || merges.get(commit.id)?.id.startsWith(id));
    const isUndone = [titles.delete(titleOf(commit)), patch && effects.delete(netEffect(patch))].some(Boolean);
    if (isNamed || isUndone) return false;

    const named = commit.message.match(/(?<=This reverts commit )[\da-f]{7,64}/g) ?? [];
    // A squash may keep only the title, and a revert that was picked names a commit of another branch.
    const title = /^Revert "(.+?)(?: \(#\d+\))*"$/.exec(titleOf(commit))?.[1];
    const isHere = named.some((id) => commits.some((other) => other.id.startsWith(id)));
    if (isHere) ids.push(...named);
    else if (title && commit.parents.length < 2) titles.add(title);
    if (!isHere && patch?.edits.length) effects.add(netEffect(patch, true));
    return true;
  });
}
