import { EverylineError } from "../../errors.ts";
import type { GitWorkspace } from "../../ports/git-engine.ts";
import type { PullRequest } from "../../ports/git-host.ts";
import { lineOf } from "../../task/line.ts";
import { mayDeliver } from "../board/card-rules.ts";
import { refusalError } from "../board/refusal.ts";
import type { CardWork } from "../board/state.ts";
import { type Assignment, inScratch, onCard, type Seat } from "./assignment.ts";
import { bringUpToDate, type Setback } from "./bring-up-to-date.ts";
import { followPullRequests, openCardPullRequests } from "./pull-requests.ts";

export type MergeResult = { status: "merged" | "published" } | Setback;

/** How often a merge starts over because a line moved while its checks ran. */
const MAX_ROUNDS = 5;

/** Delivers a verified card as the board's settings say. What lands on a line is exactly a tree that has passed. */
export async function mergeCard(seat: Seat, id: string): Promise<MergeResult> {
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const result = await onCard(seat, id, deliver);
    if (result !== "lostRace") return result;
  }
  throw new EverylineError("merge-refused", `The base of ${id} keeps moving. Try again.`, { retryable: true });
}

async function deliver(assignment: Assignment): Promise<MergeResult | "lostRace"> {
  const { seat, card } = assignment;
  const board = await seat.board.read();
  const refusal = mayDeliver(board, card, seat.name);
  if (refusal) throw refusalError(refusal);
  const merging = board.settings?.delivery === "merge";
  const pending = await followPullRequests(assignment);
  if ("reason" in pending) return { status: "parked", ...pending };

  return inScratch(assignment, async (workspace) => {
    const works = await bringUpToDate(assignment, workspace, pending, merging);
    if ("status" in works) return works;
    const pullRequests = await openCardPullRequests(assignment, workspace, works);
    for (const [i, work] of works.entries()) {
      const pullRequest = pullRequests[i] as PullRequest;
      const delivered = { card: card.id, ...lineOf(work), commit: work.commit, url: pullRequest.url };
      if (!merging) {
        await assignment.record({ type: "published", ...delivered });
        continue;
      }
      await assignment.check({ type: "merged", ...delivered });
      if (!(await land(assignment, work, pullRequest))) return "lostRace";
      // The merge has happened, and is recorded even if it cannot be looked at.
      const landed = await findOnLine(assignment, workspace, work).catch(() => undefined);
      await assignment.record({ type: "merged", ...delivered, ...landed });
    }
    return { status: merging || works.length === 0 ? "merged" : "published" };
  });
}

/** False where the line or the work branch has moved since the checks. */
async function land(
  { context: { remotes }, seat }: Assignment,
  work: CardWork,
  pullRequest: PullRequest,
): Promise<boolean> {
  const { host, signal } = remotes;
  if (!host.mergePullRequest) throw new EverylineError("invalid-options", "This git host cannot merge pull requests.");
  const unmoved = async () => {
    const tips = await remotes.listBranches(work.repository);
    return tips.get(work.branch) === work.base && tips.get(work.workBranch) === work.commit;
  };
  // A work branch may hold commits that were rejected, even for a secret. A squash keeps them out of the line's history.
  const method = (await seat.board.read()).settings?.mergeMethod ?? "squash";
  // Not every host can pin the base.
  if (!(await unmoved())) return false;
  try {
    await host.mergePullRequest(pullRequest, { headCommit: work.commit, baseCommit: work.base, method, signal });
    return true;
  } catch (error) {
    if (await unmoved()) throw error;
    return false;
  }
}

/** On a host that cannot pin the base, a push can still slip in between our last look and its merge. */
async function findOnLine(
  { context: { remotes } }: Assignment,
  workspace: GitWorkspace,
  work: CardWork,
): Promise<{ mergeCommit: string } | { warning: string }> {
  const store = workspace.store(work.repository);
  const tips = await remotes.fetch(store, work.repository, { branches: [work.branch] });
  // If nothing did, the first commit after the base holds the tree that passed.
  let commit = await store.readCommit(tips.get(work.branch) as string);
  while (commit.tree !== work.tree && commit.parents[0] && commit.parents[0] !== work.base) {
    commit = await store.readCommit(commit.parents[0]);
  }
  if (commit.tree === work.tree) return { mergeCommit: commit.id };
  return { warning: `${work.branch} moved during the merge, so it now holds a tree that nobody checked.` };
}
