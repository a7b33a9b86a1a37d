import { capture } from "../../change/capture.ts";
import { EverylineError } from "../../errors.ts";
import { type Committed, commitChange } from "../../pipeline/commit.ts";
import { type Change, createJob, isUntouched, type Job } from "../../pipeline/job.ts";
import { pushChange } from "../../pipeline/push.ts";
import type { Remotes } from "../../pipeline/remotes.ts";
import { readTrailers } from "../../records/trailers.ts";
import { lineOf } from "../../task/line.ts";
import type { Line } from "../../task/types.ts";
import type { Action, HandedWork } from "../board/events.ts";
import { refusalError, refuse } from "../board/refusal.ts";
import { type Assignment, asReason, cardError, onCard, type Seat, targetOf } from "./assignment.ts";
import { checkOwner } from "./check-out.ts";
import { judgeWork, proofIn } from "./judge-work.ts";
import { parentsOf, workOf } from "./work-branch.ts";
/** A target that the card's work left alone, and why. */
export type Unchanged = Line & { reason: string };

/**
 * Captures the card's folders, runs the gates and the control break, and only then pushes. Work that fails is refused
 * by the rule `evidence`, and stays in its folders with the card still claimed.
 */
export function handInCard(seat: Seat, id: string, summary = ""): Promise<HandedWork[]> {
  return onCard(seat, id, async (assignment) => {
    const { context, plan, card } = assignment;
    await checkOwner(assignment);
    const current = card.workspaces.find(({ name, member }) => name === card.workspace && member === seat.name);
    if (!current) throw refusalError(refuse("evidence", `${id} has no folder to hand in. Check it out first.`));
    const workspace = await seat.git.open(current.name, { signal: context.signal });
    const summarised = await context.secrets.mask(summary);

    const changes: Change[] = [];
    const unchanged: Unchanged[] = [];
    for (const folder of current.folders) {
      const start = { task: plan.task, target: targetOf(plan, folder), start: folder.base, expected: folder.tip };
      const job = await createJob(context, workspace, start);
      const checkout = job.store.folder(folder.directory);
      const { tree, problem, leftOut = [] } = await capture(job.store, checkout, folder.baseline);
      const omitted = await context.secrets.mask(leftOut.join(" "));
      // A hand-in freezes the card, so the member is asked before it.
      if (!problem && omitted && (await checkout.inspector?.isFirstTime(omitted))) {
        throw refusalError(refuse("evidence", `${omitted} If that is as you meant it, hand in again.`));
      }
      const account = [summarised, omitted].filter(Boolean).join(" ");
      const { gates, failure } = problem
        ? { gates: [], failure: problem.message }
        : await judgeWork(context, job, tree);
      if (failure) throw refusalError(refuse("evidence", failure));
      if (isUntouched(job, tree)) unchanged.push({ ...lineOf(folder), reason: account });
      else changes.push({ job, tree, gates, account });
    }
    return handIn(assignment, current.name, changes, unchanged);
  });
}

/** Commits and pushes what has passed, and records the hand-in. It is safe to repeat after a crash at any point. */
export async function handIn(
  { context, plan, card, check, record }: Assignment,
  workspace: string,
  changes: readonly Change[],
  unchanged: readonly Unchanged[],
): Promise<HandedWork[]> {
  const commits: Committed[] = [];
  for (const change of changes) {
    const job = { ...change.job, expected: await tipToBuildOn(context.remotes, change.job) };
    commits.push(await commitChange(context, { ...change, job }, parentsOf(job)));
  }
  const work = commits.map((committed) => ({
    ...workOf(committed),
    proof: proofIn(committed.gates),
    summary: committed.account.slice(0, 4000),
    test: committed.test,
    risks: committed.risks,
    gates: committed.gates.filter(({ gate }) => gate === "review"),
  }));
  const reasons = unchanged.map((line) => ({ ...line, reason: asReason(line.reason) }));
  const action: Action = { type: "handed-in", card: card.id, workspace, work, unchanged: reasons };

  await check(action);
  for (const committed of commits) {
    const pushed = await pushChange(context, plan, committed);
    if ("error" in pushed) throw cardError(pushed.error);
  }
  await record(action);
  return work;
}

/** A hand-in that died after its push has left a commit, which may be built on. A person's commit would be undone. */
async function tipToBuildOn(remotes: Remotes, { task, target, store, expected }: Job) {
  const { repository, workBranch } = target;
  const listed = (await remotes.listBranches(repository)).get(workBranch);
  if (!listed || listed === expected) return listed;
  const tips = await remotes.fetch(store, repository, { branches: [workBranch] });
  const commit = await store.readCommit(tips.get(workBranch) as string);
  if (readTrailers(task.id, target.branch, commit).some(({ reviewedTree }) => reviewedTree === commit.tree))
    return commit.id;
  const advice = "Release the card and claim it again: the new folder will hold their work, and this one is kept.";
  throw new EverylineError("git-failed", `Someone has pushed to ${workBranch} since the checkout. ${advice}`);
}
