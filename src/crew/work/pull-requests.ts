import { EverylineError } from "../../errors.ts";
import type { GitWorkspace } from "../../ports/git-engine.ts";
import type { PullRequest } from "../../ports/git-host.ts";
import { lineOf } from "../../run/context.ts";
import { createJob } from "../../run/job.ts";
import type { Outcomes } from "../../run/outcome.ts";
import { publish, type Release } from "../../run/publish.ts";
import { refresh } from "../../run/refresh.ts";
import { findPullRequest } from "../../run/sight.ts";
import { marksAsked } from "../../run/trailers.ts";
import { type CardWork, pendingWork } from "../board/state.ts";
import { asReason, type Step, targetOf } from "./step.ts";

/** Opens or updates a pull request for each pushed commit, with the evidence that the board holds for it. */
export async function openPullRequests(step: Step, workspace: GitWorkspace, works: readonly CardWork[]) {
  const { run, card } = step;
  const outcomes: Outcomes = new Map();
  for (const line of card.unchanged) {
    outcomes.set(targetOf(run, line).directory, { status: "unchanged", reason: line.reason, proven: false });
  }
  const releases: Release[] = [];
  for (const { commit, base, tree, summary = "", gates = [], ...line } of works) {
    const target = targetOf(run, line);
    const pullRequest = await findPullRequest(run, target);
    const standing = { action: "revise" as const, tip: commit, mergeBase: base, done: [], pullRequest };
    const job = await createJob(run, workspace, { target, standing });
    const pushed = { ...marksAsked(job.task, target), reviewedTree: tree };
    releases.push({ job, tree, account: summary, results: gates, pushed });
  }
  await publish(run, releases, outcomes);
  if (run.plan.targets.length > 1) await refresh(run, outcomes);

  return releases.map(({ job }): PullRequest => {
    const outcome = outcomes.get(job.target.directory);
    if (outcome?.status === "opened") return outcome.pullRequest;
    const error = outcome?.status === "failed" ? outcome.error : undefined;
    throw new EverylineError("host-failed", error?.message ?? "No pull request was opened.", error);
  });
}

/**
 * Records what has become of the card's pull requests without the board hearing of it: a person's decision, or a merge
 * that a crash cut off from its record. Gives the work that is still to land, or why the card is now parked.
 */
export async function followPullRequests({ run, card, record }: Step): Promise<CardWork[] | { reason: string }> {
  const left: CardWork[] = [];
  let reason: string | undefined;
  for (const work of pendingWork(card)) {
    const found = await findPullRequest(run, targetOf(run, work));
    if (!found || found.state === "open") left.push(work);
    else if (found.state === "closed") reason = `${found.url} was closed without a merge.`;
    else if (card.state !== "published" && found.headCommit !== work.commit) {
      reason = `${found.url} was merged at another commit than the one that was verified.`;
    } else await record({ type: "merged", card: card.id, ...lineOf(work), commit: found.headCommit, url: found.url });
  }
  if (!reason) return left;
  await record({ type: "parked", card: card.id, reason: asReason(reason) });
  return { reason };
}
