import picomatch from "picomatch/posix.js";
import type { GateResult } from "../../gates/gate.ts";
import { judge, reproduceGate, securityGate } from "../../gates/judge.ts";
import type { PlanTarget } from "../../plan/types.ts";
import type { GitWorkspace } from "../../ports/git-engine.ts";
import type { Run } from "../../run/context.ts";
import { announce, gateError, gatesAfterSecurity } from "../../run/desk.ts";
import { createJob, type Job } from "../../run/job.ts";
import { tail } from "../../text/plain.ts";
import type { Proof } from "../board/events.ts";

/** A job whose gates judge the card's whole change, against `base`. */
export function jobOn(run: Run, workspace: GitWorkspace, target: PlanTarget, base: string): Promise<Job> {
  return createJob(run, workspace, { target, standing: { action: "implement", base } });
}

/** Security, the line's commands and the control break, on a clean checkout. `failure` says why the tree fails. */
export async function examine(run: Run, job: Job, tree: string): Promise<{ gates: GateResult[]; failure?: string }> {
  const changed = tree !== job.baseTree;
  const subject = changed && (await keepsTests(job, tree)) ? await provenByRepair(job) : job;
  const gates = changed ? [securityGate, ...gatesAfterSecurity(run)] : [reproduceGate];
  const { results, failure } = await judge(subject, tree, gates, announce(run, job));
  const error = failure && gateError({ ...failure, detail: tail(failure.detail, 2500) });
  return { gates: results.map(shortened), failure: error && `${job.target.branch}: ${error.code}: ${error.message}` };
}

/** Where verify already fails on the base, it reproduces the bug: taking the change away is the control break. */
export async function provenByRepair(job: Job): Promise<Job> {
  const { task, target, lab, baseTree } = job;
  const { verify } = target.checks;
  if (task.reproduce || !verify || !target.policy.requireProof) return job;
  const { outcome } = await lab.observe(baseTree, verify);
  return outcome === "failed" ? { ...job, task: { ...task, reproduce: verify } } : job;
}

/** Editing or deleting the test that fails repairs nothing. */
async function keepsTests({ store, target, baseTree }: Job, tree: string): Promise<boolean> {
  const isTest = picomatch(target.policy.testPaths, { dot: true });
  return !(await store.compare(baseTree, tree)).some(({ path, before }) => before && isTest(path));
}

/** The board keeps as much output as a pull request shows. */
function shortened(result: GateResult): GateResult {
  const runs = result.runs?.map((run) => ({ ...run, output: tail(run.output, run.outcome === "passed" ? 300 : 2000) }));
  return { ...result, runs };
}

/** The evidence that the board's rules ask for, from what the gates ran. */
export function proofIn(gates: readonly GateResult[]): Proof {
  const runsOf = (...names: string[]) =>
    gates.flatMap(({ gate, status, runs = [] }) => (names.includes(gate) && status === "passed" ? runs : []));
  const [passed] = runsOf("verify");
  const broken = runsOf("tests", "reproduce").findLast(({ outcome }) => outcome === "failed");
  return {
    command: passed?.command ?? "",
    result: passed?.outcome ?? "broken",
    controlBreak: broken && { command: broken.command, result: broken.outcome },
  };
}

/** Adds the review, which only the worker's attempt can have had. */
export function withReview(gates: readonly GateResult[], earlier: readonly GateResult[] = []): GateResult[] {
  const review = earlier.find(({ gate }) => gate === "review");
  return [...gates, review ?? { gate: "review", status: "not-run", summary: "No agent reviewed this commit." }];
}
