import type { Plan, PlanTarget } from "../plan/types.ts";
import type { PullRequest } from "../ports/git-host.ts";
import { nameOf } from "./context.ts";
import { failed, type Outcome } from "./outcome.ts";
import { readBody } from "./pull-request/layout.ts";
import { keyOf, marksAsked, type Work } from "./trailers.ts";

/** What the remote shows of one target. */
export interface Sighting {
  target: PlanTarget;
  /** The tips of the line, of the work branch and of the line's source, where they exist. */
  base?: string;
  tip?: string;
  source?: string;
  pullRequest?: PullRequest;
}

/** What a work branch's commits add to that. */
export interface History {
  /** The task's work on the branch, newest first. */
  work: Work[];
  /** The message of the newest of the task's commits. */
  message: string;
  /** Of the work branch and the line. */
  mergeBase?: string;
  /** Whether the source contains the work branch's tip, as it does a marker. */
  inSource: boolean;
}

/** A work branch that is this task's. */
export interface Pushed {
  tip: string;
  mergeBase: string;
  /** The marks of what has been carried out. */
  done: string[];
  pullRequest?: PullRequest;
}

/** What a run has to do for a target. */
export type Standing =
  | { action: "none"; outcome: Outcome }
  /** The line is someone else's, which stops the run. */
  | { action: "refuse-line"; marker?: string }
  | { action: "start-line"; commit: string; marker?: string }
  /** `marker` is a work branch that holds nothing of its own. */
  | { action: "implement"; base: string; marker?: string }
  | ({ action: "revise" } & Pushed)
  /** The work is pushed, but no pull request describes it. */
  | ({ action: "describe"; work: Work; message: string } & Pushed);

const none = (outcome: Outcome): Standing => ({ action: "none", outcome });

/** The outcome, where the pull request alone settles it and nothing need be fetched. */
export function settled(task: Plan["task"], { target, tip, pullRequest }: Sighting): Outcome | undefined {
  if (!pullRequest) return undefined;
  const record = readBody(pullRequest.body)?.record;
  const { spec, feedback } = marksAsked(task, target);
  const isDone = (mark: string) => record?.done.includes(mark) ?? false;
  if (pullRequest.state === "merged") {
    if (!feedback.every(isDone)) {
      const message = `${pullRequest.url} was merged before this feedback was carried out. Make a new task for it.`;
      return failed("already-merged", message, pullRequest);
    }
    const warnings = record && !isDone(spec) ? ["It was merged with an earlier specification."] : [];
    return { status: "merged", pullRequest, warnings };
  }
  if (pullRequest.state === "closed" || !tip) {
    const how = pullRequest.state === "closed" ? "was closed without a merge" : "has lost its branch";
    return failed("pull-request-closed", `${pullRequest.url} ${how}. Reopen it, or use a new task id.`, pullRequest);
  }
  const current = record?.commit === tip && record.work && [spec, ...feedback].every(isDone);
  return current ? stillOpen(pullRequest, tip) : undefined;
}

/** The table of repeats in docs/repeats.md, for a target that `settled` left open. */
export function decide(task: Plan["task"], sighting: Sighting, history: History | undefined): Standing {
  const { target, base, tip, source, pullRequest } = sighting;
  const hasWork = Boolean(history?.work.length || (pullRequest && readBody(pullRequest.body)));
  const taken = () => {
    const message = `${target.workBranch} exists in ${target.repository} but is not this task's. Use another task id.`;
    return none(failed("work-branch-taken", message));
  };

  if (!base) {
    if (hasWork || !source) return none(failed("branch-missing", `${nameOf(target)} has been deleted.`, pullRequest));
    if (!tip) return { action: "start-line", commit: source };
    return history?.inSource ? { action: "start-line", commit: tip, marker: tip } : taken();
  }
  if (!tip || !history) return target.createFrom ? { action: "refuse-line" } : { action: "implement", base };

  const { mergeBase } = history;
  if (mergeBase === tip && !pullRequest && (target.createFrom || hasWork)) {
    return { action: "implement", base, marker: tip };
  }
  if (hasWork && mergeBase) return resume(task, sighting, history, { tip, mergeBase });
  if (target.createFrom && !pullRequest) return { action: "refuse-line", marker: history.inSource ? tip : undefined };
  return taken();
}

function resume(
  task: Plan["task"],
  { target, pullRequest }: Sighting,
  { work, message }: History,
  branch: { tip: string; mergeBase: string },
): Standing {
  const record = pullRequest && readBody(pullRequest.body)?.record;
  const done = [...new Set([...(record?.done ?? []), ...work.flatMap(({ spec, feedback }) => [spec, ...feedback])])];
  const pushed: Pushed = { ...branch, done, pullRequest };
  const { spec, feedback } = marksAsked(task, target);
  const [newest] = work;
  const superseded = done.includes(spec) && spec !== (newest ?? record)?.spec;

  if (![spec, ...feedback].every((mark) => done.includes(mark))) {
    if (!superseded) return { action: "revise", ...pushed };
    const advice = "This plan's specification has since been replaced. Plan the feedback again with the current task.";
    return none(failed("superseded", advice, pullRequest));
  }
  if (pullRequest && (!newest || superseded || record?.work === keyOf(newest))) {
    return none(stillOpen(pullRequest, branch.tip));
  }
  return { action: "describe", work: newest as Work, message, ...pushed };
}

/** An earlier attempt's pull request, as it is. */
export function stillOpen(found: PullRequest, tip: string): Outcome & { status: "opened" } {
  const record = readBody(found.body)?.record;
  const pullRequest = { ...found, headCommit: tip };
  if (!record || record.commit === tip) return { status: "opened", commit: tip, pullRequest, proven: !!record?.proven };
  const warnings = [`The evidence is for an earlier commit, ${record.commit.slice(0, 10)}.`];
  return { status: "opened", commit: tip, pullRequest, proven: false, staleEvidence: record.commit, warnings };
}
