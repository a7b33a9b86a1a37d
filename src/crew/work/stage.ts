import type { GitWorkspace } from "../../ports/git-engine.ts";
import type { Action, CheckedWork, Work } from "../board/events.ts";
import { proofProblem } from "../board/evidence.ts";
import type { CardWork } from "../board/state.ts";
import { examine, jobOn, proofIn, withReview } from "./examine.ts";
import { asReason, type Step, targetOf } from "./step.ts";
import { commitWork, fetchWork, layOver, pushWork } from "./work-branch.ts";

/** A `moved` card is handed in again, for a new verdict. A `returned` one is open again, with its branch kept. */
export interface Setback {
  status: "moved" | "returned";
  reason: string;
}

/**
 * Gives the commits to deliver. For a merge, each is brought up to its line and checked there, since two cards can pass
 * alone and fail together. No branch is touched until every target has passed.
 */
export async function stage(step: Step, workspace: GitWorkspace, pending: readonly CardWork[], merging: boolean) {
  const { run, card } = step;
  const staged: { verified: CardWork; work?: CheckedWork }[] = [];
  for (const verified of pending) {
    const target = targetOf(run, verified);
    const { line, work, onLine } = await fetchWork(run, workspace.store(target.repository), target, verified);
    if (!work) return giveBack(step, `${target.workBranch} is gone from the remote.`);
    if (work.commit !== verified.commit) return sendToVerifier(step, work);
    const asVerified = !merging || (onLine && verified.base === line);
    const result = asVerified ? undefined : await bringUp(step, workspace, verified, line);
    if (typeof result === "string") return giveBack(step, result);
    staged.push({ verified, work: result });
  }

  for (const { verified, work } of staged) {
    if (!work) continue;
    const action: Action = { type: "staged", card: card.id, from: verified.commit, work };
    await step.check(action);
    await pushWork(run, workspace.store(work.repository), work, verified.commit);
    await step.record(action);
  }
  return staged.map(({ verified, work }): CardWork => ({ ...verified, ...work }));
}

/** The work as a commit on the line as it is now, or why it cannot be one. */
async function bringUp({ run, card }: Step, workspace: GitWorkspace, verified: CardWork, line: string) {
  const { branch, summary = "", commit, proof, gates = [] } = verified;
  const job = await jobOn(run, workspace, targetOf(run, verified), line);
  const laid = await layOver(job.store, verified, line);
  if ("both" in laid) return `${branch} has changed the same files since: ${laid.both.join(", ")}.`;
  const work = await commitWork(run, job, laid.tree, summary, commit);
  if (verified.base === line && proof) return { ...work, proof, gates };

  const found = await examine(run, job, laid.tree);
  run.signal.throwIfAborted();
  const checked = { ...work, proof: proofIn(found.gates), gates: withReview(found.gates, gates) };
  const problem = found.failure ?? proofProblem(card, checked);
  return problem ? `It passed alone, but fails on ${branch} as it is now. ${problem}` : checked;
}

async function giveBack({ record, card }: Step, why: string): Promise<Setback> {
  const reason = asReason(why);
  await record({ type: "returned", card: card.id, reason });
  return { status: "returned", reason };
}

async function sendToVerifier({ record, card }: Step, work: Work): Promise<Setback> {
  await record({ type: "moved", card: card.id, work });
  return { status: "moved", reason: `${work.workBranch} has moved since its verdict, so it must be verified again.` };
}
