import type { GateResult } from "../gates/gate.ts";
import { judge } from "../gates/judge.ts";
import { accountIn } from "./commit-message.ts";
import type { Run } from "./context.ts";
import { announce, gateError, gatesAfterSecurity } from "./desk.ts";
import type { Job } from "./job.ts";
import type { Outcome } from "./outcome.ts";
import type { Release } from "./publish.ts";
import { type Standing, stillOpen } from "./standing.ts";

/** Gathers the evidence again for work that was pushed but never described. No agent takes part. */
export async function recheck(
  run: Run,
  job: Job,
  { work, message }: Standing & { action: "describe" },
): Promise<Release | Outcome> {
  const tree = job.startTree;
  const { results, failure } = await judge(job, tree, gatesAfterSecurity(run), announce(run, job));
  if (failure && job.pullRequest) {
    const warnings = [`The pull request's text is out of date, since its tip fails a gate. ${failure.summary}`];
    return { ...stillOpen(job.task, job.pullRequest, job.start), proven: false, gates: results, warnings };
  }
  if (failure) {
    const summary = `${failure.summary} That is the pushed ${job.target.workBranch}: give feedback on it, or delete it.`;
    return { status: "failed", error: gateError({ ...failure, summary }), gates: results };
  }

  const earlier = (gate: string): GateResult =>
    work.reviewedTree === tree
      ? { gate, status: "passed", summary: "Passed in an earlier attempt, whose commit names this very tree." }
      : { gate, status: "not-run", summary: "An earlier attempt passed another tree. The branch has changed since." };
  const account = await run.mask(accountIn(message));
  return { job, tree, account, results: [earlier("security"), ...results, earlier("review")], pushed: work };
}
