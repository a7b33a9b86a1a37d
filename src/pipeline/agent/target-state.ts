import pMap from "p-map";
import type { Capture } from "../../change/capture.ts";
import type { Judgement } from "../../gates/judge.ts";
import type { TargetError } from "../../records/report.ts";
import { IO_CONCURRENCY } from "../batch.ts";
import type { CheckedOut } from "../check-out.ts";
import { isUntouched } from "../job.ts";
import { crashed, type ErrorContext } from "../outcome.ts";

/** One target during the agent session. A step gives a new state, and never edits one. */
export interface TargetState extends CheckedOut {
  /** The folder as the last finished turn left it. */
  latest: Capture;
  /** What the agent says it did. */
  account: string;
  claimsChange?: boolean;
  /** By tree, so that no tree is checked twice. */
  judgements: ReadonlyMap<string, Judgement>;
  /** A failure that is past repair. */
  error?: TargetError;
}

export type States = readonly TargetState[];

export function initialState(checkedOut: CheckedOut): TargetState {
  const { tree, folderTree } = checkedOut.baseline;
  return { ...checkedOut, latest: { tree, folderTree }, account: "", judgements: new Map() };
}

const CHANGE_MISSING = {
  code: "change-missing",
  message:
    "The agent says that it changed this line, but the folder's files hold no change. Work that is stashed, on another " +
    "branch, in an ignored file or outside the folder does not count.",
};

/** What is known of the folder's latest tree. A change that could not be captured counts as a failed judgement. */
export function judgementOf({ job, latest, judgements, claimsChange }: TargetState): Judgement | undefined {
  const judgement = judgements.get(latest.tree);
  // Calling such a line unchanged would delete the folder, and whatever the agent mislaid in it.
  const missing = claimsChange && isUntouched(job, latest.tree) && judgement && !judgement.failure;
  const problem = latest.problem ?? (missing && CHANGE_MISSING);
  return problem ? { results: [], failure: { code: problem.code, summary: problem.message, detail: "" } } : judgement;
}

export function withJudgement(state: TargetState, tree: string, judgement: Judgement): TargetState {
  return { ...state, judgements: new Map(state.judgements).set(tree, judgement) };
}

export function phaseOf(state: TargetState): "lost" | "unjudged" | "failing" | "unreviewed" | "passed" {
  if (state.error) return "lost";
  const judgement = judgementOf(state);
  if (!judgement) return "unjudged";
  if (judgement.failure) return "failing";
  const reviewed = judgement.results.some(({ gate }) => gate === "review");
  return reviewed || isUntouched(state.job, state.latest.tree) ? "passed" : "unreviewed";
}

/** Takes each state that is not lost through a step. A step that throws loses only its own target. */
export function updateEach(
  context: ErrorContext,
  states: States,
  step: (state: TargetState) => Promise<TargetState>,
  concurrency = IO_CONCURRENCY,
): Promise<States> {
  const guarded = async (state: TargetState) =>
    state.error
      ? state
      : step(state).catch(async (thrown) => ({
          ...state,
          error: (await crashed(context, "git-failed", thrown)).error,
        }));
  return pMap(states, guarded, { concurrency });
}

/** Ends the session's work. What has passed was captured and judged before, so it is still sound. */
export function loseUnfinished(states: States, error: TargetError): States {
  return states.map((state) => (state.error || phaseOf(state) === "passed" ? state : { ...state, error }));
}
