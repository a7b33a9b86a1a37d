import type { GitState } from "../../../ports/git-engine.ts";
import { parseCommit } from "../commit-object.ts";
import type { GitDir } from "./git-dir.ts";

/** The moves that make one commit on top of, or in place of, the one before. */
const ADDS_A_COMMIT =
  /^(commit( \((amend|cherry-pick)\))?|cherry-pick|revert|am|rebase \((?!start|finish|abort)\w+\))$/;
const MAX_COMMIT_BYTES = 1 << 20;

/** Follows the commits that were made in a checkout back to those that were not, other than `start`. */
export async function foreignCommits(
  git: GitDir,
  start: string,
): Promise<Pick<GitState, "foreign" | "resetFrom" | "hasSquash">> {
  const [head, merging, squashing, original, moves] = await Promise.all([
    git.head(),
    git.text("MERGE_HEAD"),
    git.text("SQUASH_MSG"),
    git.text("ORIG_HEAD"),
    git.moves(),
  ]);
  const madeOn = new Map(moves.filter(({ action }) => ADDS_A_COMMIT.test(action)).map(({ from, to }) => [to, from]));

  async function behind(tips: readonly string[]): Promise<string[]> {
    const foreign: string[] = [];
    const reached = new Set(tips);
    for (const id of reached) {
      if (id === start) continue;
      const commit = await looseCommit(git, id);
      // The log of moves goes first, since an amended commit does not name the one that it replaced.
      const previous = madeOn.get(id);
      const parents = previous ? [previous] : commit?.parents;
      if (!parents) foreign.push(id);
      for (const parent of [...(parents ?? []), ...squashed(commit?.message ?? "")]) reached.add(parent);
    }
    return foreign;
  }

  const merged = [...(merging.match(/^[0-9a-f]{40}$/gm) ?? []), ...squashed(squashing)];
  const foreign = await behind([...(head ? [head] : []), ...merged]);
  const commits = await behind(moves.filter(({ action }) => action === "reset").map(({ from }) => from));
  const time = commits.length > 0 && (await git.stat("ORIG_HEAD"))?.ctimeMs;
  // Every other command that writes ORIG_HEAD also logs a move from there.
  const since = moves.filter(({ from }) => from === original.trim()).at(-1);
  const hasSquash =
    since?.action === "commit" && !moves.some(({ to, action }) => to === since.from && action === "reset");
  return { foreign, hasSquash, ...(time && { resetFrom: { commits, time } }) };
}

/** The newest of the commits that `git merge --squash` lists in its message. */
function squashed(message: string): string[] {
  return /^Squashed commit of the following:\s+commit ([0-9a-f]{40})/.exec(message)?.slice(1) ?? [];
}

/** What was fetched lies in the store, so a commit that the checkout itself holds was made there. */
async function looseCommit(git: GitDir, id: string) {
  const packed = await git.bytes(`objects/${id.slice(0, 2)}/${id.slice(2)}`);
  if (!packed || packed.length > MAX_COMMIT_BYTES) return undefined;
  const stream = new Blob([new Uint8Array(packed)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const object = new Uint8Array(await new Response(stream).arrayBuffer().catch(() => new ArrayBuffer(0)));
  return object.length > 0 ? parseCommit(id, object.subarray(object.indexOf(0) + 1)) : undefined;
}
