import type { GateResult } from "../../gates/gate.ts";
import type { Job } from "../../pipeline/job.ts";
import { type JudgeContext, judgeTree } from "../../pipeline/judge.ts";
import { gateError } from "../../pipeline/outcome.ts";
import { tail } from "../../text/plain.ts";
import type { Proof } from "../board/events.ts";

/** The pipeline's judge step, with its results in the form that the board keeps. `failure` says why the tree fails. */
export async function judgeWork(context: JudgeContext, job: Job, tree: string, test?: string) {
  const { results, failure } = await judgeTree(context, job, tree, test).finally(job.runner.clear);
  const error = failure && gateError({ ...failure, detail: tail(failure.detail, 2500) });
  return { gates: results.map(shortened), failure: error && `${job.target.branch}: ${error.code}: ${error.message}` };
}

/** The board keeps as much output as a pull request shows. */
function shortened(result: GateResult): GateResult {
  const runs = result.runs?.map((run) => ({ ...run, output: tail(run.output, run.outcome === "passed" ? 300 : 2000) }));
  return { ...result, runs };
}

/** The evidence that the board's rules ask for, from what the gates ran. */
export function proofIn(gates: readonly GateResult[]): Proof {
  const verify = gates.find(({ gate }) => gate === "verify");
  const broken = gates.find(({ level }) => level)?.runs?.find(({ on }) => on !== "change");
  // On a base that already fails, verify is inconclusive: it has shown that the change makes no other test fail.
  const held = verify?.status === "passed" || verify?.status === "inconclusive";
  return {
    command: verify?.runs?.at(-1)?.command ?? "",
    result: held ? "passed" : "broken",
    controlBreak: broken && { command: broken.command, result: "failed" },
  };
}

/** Adds the review, which only the worker's attempt can have had. */
export function withReview(gates: readonly GateResult[], earlier: readonly GateResult[] = []): GateResult[] {
  const review = earlier.find(({ gate }) => gate === "review");
  return [...gates, review ?? { gate: "review", status: "not-run", summary: "No agent reviewed this commit." }];
}
