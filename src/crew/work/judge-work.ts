import picomatch from "picomatch/posix.js";
import type { GateResult } from "../../gates/gate.ts";
import { isUntouched, type Job } from "../../pipeline/job.ts";
import { type JudgeContext, judgeTree } from "../../pipeline/judge.ts";
import { gateError } from "../../pipeline/outcome.ts";
import { tail } from "../../text/plain.ts";
import type { Proof } from "../board/events.ts";

/** The pipeline's judge step, with its results in the form that the board keeps. `failure` says why the tree fails. */
export async function judgeWork(context: JudgeContext, job: Job, tree: string) {
  const mayRepair = !isUntouched(job, tree) && (await keepsTests(job, tree));
  const { results, failure } = await judgeTree(context, mayRepair ? await withVerifyAsReproduce(job) : job, tree);
  const error = failure && gateError({ ...failure, detail: tail(failure.detail, 2500) });
  return { gates: results.map(shortened), failure: error && `${job.target.branch}: ${error.code}: ${error.message}` };
}

/** Where verify already fails on the base, it reproduces the bug: taking the change away is the control break. */
export async function withVerifyAsReproduce(job: Job): Promise<Job> {
  const { task, target, runner, baseTree } = job;
  const { verify } = target.checks;
  if (task.reproduce || !verify || !target.policy.requireProof) return job;
  const { outcome } = await runner.observe(baseTree, verify);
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
