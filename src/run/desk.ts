import type { Capture } from "../change/capture.ts";
import type { GateResult } from "../gates/gate.ts";
import { commandGates, hostGate, type Judgement, judge, reproduceGate, securityGate } from "../gates/judge.ts";
import { lineOf, type Run } from "./context.ts";
import type { Job } from "./job.ts";
import type { Outcome } from "./outcome.ts";
import type { Prepared } from "./prepare.ts";
import type { TargetError } from "./report.ts";

/** One target during the agent session. */
export interface Desk extends Prepared {
  /** The folder as the last finished turn left it. */
  latest: Capture;
  /** What the agent says it did. */
  account: string;
  claimsChange?: boolean;
  /** By tree, so that no tree is checked twice. */
  judgements: Map<string, Judgement>;
  /** A failure that is past repair. */
  error?: TargetError;
}

export function createDesk(prepared: Prepared): Desk {
  const { tree, folderTree } = prepared.baseline;
  return { ...prepared, latest: { tree, folderTree }, account: "", judgements: new Map() };
}

/** A revision is never untouched: its branch already differs from the line. */
export function isUntouched({ job, latest }: Desk): boolean {
  return !job.resumed && latest.tree === job.baseTree;
}

const CHANGE_MISSING = {
  code: "change-missing",
  message:
    "The agent says that it changed this line, but the folder's files hold no change. Work that is stashed, on another " +
    "branch, in an ignored file or outside the folder does not count.",
};

export function judgementOf(desk: Desk): Judgement | undefined {
  const { latest, judgements, claimsChange } = desk;
  const judgement = judgements.get(latest.tree);
  // Calling such a line unchanged would delete the folder, and whatever the agent mislaid in it.
  const missing = claimsChange && isUntouched(desk) && judgement && !judgement.failure;
  const problem = latest.problem ?? (missing && CHANGE_MISSING);
  return problem ? { results: [], failure: { code: problem.code, summary: problem.message, detail: "" } } : judgement;
}

export function stateOf(desk: Desk): "lost" | "unjudged" | "failing" | "unreviewed" | "passed" {
  if (desk.error) return "lost";
  const judgement = judgementOf(desk);
  if (!judgement) return "unjudged";
  if (judgement.failure) return "failing";
  return isUntouched(desk) || judgement.results.some(({ gate }) => gate === "review") ? "passed" : "unreviewed";
}

export async function judgeDesk(run: Run, desk: Desk): Promise<void> {
  const { job, latest } = desk;
  const untouchedGates = job.task.reproduce ? [reproduceGate] : [];
  const gates = isUntouched(desk) ? untouchedGates : [securityGate, ...gatesAfterSecurity(run)];
  desk.judgements.set(latest.tree, await judge(job, latest.tree, gates, announce(run, job)));
}

export function gatesAfterSecurity(run: Run) {
  return [...commandGates, ...(run.options.gates ?? []).map((gate) => hostGate(gate, run.options.timeouts.turn))];
}

export function announce(run: Run, job: Job) {
  return (result: GateResult) => run.emit({ type: "gate-finished", ...lineOf(job.target), result });
}

export function gateError({ code, summary, detail }: NonNullable<Judgement["failure"]>): TargetError {
  return { code, message: [summary, detail].filter(Boolean).join("\n"), retryable: false };
}

/** The outcome of a target that has nothing to publish. */
export function outcomeOf(desk: Desk): Outcome | undefined {
  const { results: gates = [], failure } = judgementOf(desk) ?? {};
  const error = desk.error ?? (failure && gateError(failure));
  if (error) return { status: "failed", error, gates };
  if (!isUntouched(desk)) return undefined;
  const reason = desk.account || "The agent gave no reason.";
  const unaffected = desk.before?.outcome === "passed";
  // Where reproduce could not tell, the line may be affected after all.
  const warnings = unaffected ? [] : gates.map(({ summary }) => summary);
  return { status: "unchanged", reason, proven: false, unaffected, gates, warnings };
}
