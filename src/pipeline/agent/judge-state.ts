import { filesWithMarkers } from "../../change/merge-markers.ts";
import { named } from "../../change/problem.ts";
import type { Judgement } from "../../gates/judge.ts";
import { announce, type JudgeContext, judgeTree } from "../judge.ts";
import { approvalOf, phaseOf, type TargetState, versionOf, withJudgement } from "./target-state.ts";

/** Takes the latest tree through the gates, unless it has been. Of an earlier attempt, only the review can stand. */
export async function judgeState(context: JudgeContext, state: TargetState, reviewer: string): Promise<TargetState> {
  if (phaseOf(state) !== "unjudged") return state;
  const { job, latest, account } = state;
  const judgement = (await leftoverMarkers(state)) ?? (await judgeTree(context, job, latest.tree, account.test));
  const approval = !judgement.failure && approvalOf(state, reviewer);
  const review = approval ? [{ gate: "review", status: approval.status, summary: approval.summary }] : [];
  review.forEach(announce(context, job));
  return withJudgement(state, versionOf(state), { ...judgement, results: [...judgement.results, ...review] });
}

/** Carried work that conflicts is handed over with markers in it, and no check need notice them. */
async function leftoverMarkers({ job, latest }: TargetState): Promise<Judgement | undefined> {
  const hadConflicts = job.carried?.note || job.picked?.conflicts.length || job.merge?.conflicts.length;
  const paths = hadConflicts
    ? await filesWithMarkers(job.store, job.merge ? job.baseTree : job.startTree, latest.tree)
    : [];
  if (paths.length === 0) return undefined;
  const summary = `Conflict markers are left in ${named(paths)}.`;
  return { results: [], failure: { code: "conflict-unresolved", summary, detail: "" } };
}
