import { messageOf } from "../../errors.ts";
import type { GitWorkspace } from "../../ports/git-engine.ts";
import type { CheckedWork } from "../board/events.ts";
import { proofProblem } from "../board/evidence.ts";
import { cardOf, pendingWork } from "../board/state.ts";
import { examine, jobOn, proofIn, withReview } from "./examine.ts";
import { asReason, inScratch, onCard, type Seat, type Step, targetOf } from "./step.ts";
import { fetchWork } from "./work-branch.ts";

export type VerifyResult = { status: "verified"; work: CheckedWork[] } | { status: "rejected"; reason: string };

/** Repeats the run, the control break and the security gate on what the remote holds, and records the one verdict. */
export async function verifyCard(seat: Seat, card: string): Promise<VerifyResult> {
  const { board, name } = seat;
  await board.record(name, { type: "verifying", card });
  try {
    return await onCard(seat, card, async (step) => {
      const result = await inScratch(step, (workspace) => repeat(step, workspace));
      // A command that was cut short by the abort has failed through no fault of the work.
      step.run.signal.throwIfAborted();
      if (result.status === "verified") await step.record({ type: "accepted", card, work: result.work });
      else await step.record({ type: "rejected", card, reason: result.reason });
      return result;
    });
  } catch (error) {
    // No verdict was reached, so another verifier may try. If even this write fails, the watchdog frees the card.
    const reason = asReason(`It could not be verified: ${messageOf(error)}`);
    const release = { type: "released", card, reason, failed: !seat.signal?.aborted } as const;
    await board.record(name, (now) => (cardOf(now, card).state === "verifying" ? release : undefined)).catch(() => {});
    throw error;
  }
}

async function repeat(step: Step, workspace: GitWorkspace): Promise<VerifyResult> {
  const { run, card } = step;
  const reject = (reason: string) => ({ status: "rejected", reason: asReason(reason) }) as const;
  const checked: CheckedWork[] = [];
  for (const handed of pendingWork(card)) {
    const target = targetOf(run, handed);
    const { work } = await fetchWork(run, workspace.store(target.repository), target, handed);
    if (!work) return reject(`${target.workBranch} is not on the remote.`);
    const moved = work.commit !== handed.commit;
    if (moved) await step.record({ type: "moved", card: card.id, work });

    const { gates, failure } = await examine(run, await jobOn(run, workspace, target, work.base), work.tree);
    const seen = { ...work, proof: proofIn(gates), gates: withReview(gates, moved ? [] : handed.gates) };
    const problem = failure ?? proofProblem(card, seen);
    if (problem) return reject(problem);
    checked.push(seen);
  }
  for (const line of card.task.reproduce ? card.unchanged : []) {
    const target = targetOf(run, line);
    const remote = await run.remote(target.repository);
    const tips = await workspace.store(target.repository).fetch(remote, { branches: [target.branch] });
    const job = await jobOn(run, workspace, target, tips.get(target.branch) as string);
    const { failure } = await examine(run, job, job.baseTree);
    if (failure) return reject(failure);
  }
  return { status: "verified", work: checked };
}
