import type { Plan, PlanTarget } from "../plan/types.ts";
import type { PullRequest } from "../ports/git-host.ts";
import { markOf } from "../text/digest.ts";
import { nameOf } from "./context.ts";
import { failed, type Outcome } from "./outcome.ts";
import { type BodyRecord, readBody } from "./pull-request/layout.ts";
import { keyOf, marksAsked, marksDone, type Work } from "./trailers.ts";

/** What the remote shows of one target. */
export interface Sighting {
  target: PlanTarget;
  /** The tips of the line, of the work branch and of the line's source, where they exist. */
  base?: string;
  tip?: string;
  source?: string;
  pullRequest?: PullRequest;
  /** The work in the commit that was merged, where the body is older than that commit. */
  merged?: Work[];
}

/** What a work branch's commits add to that. */
export interface History {
  /** The task's work on the branch, newest first. */
  work: Work[];
  /** The message of the newest of the task's commits. */
  message: string;
  /** Of the work branch and the line. */
  mergeBase?: string;
  /** The merge base of the work branch and a new line's source. For a marker, that is its very tip. */
  forkPoint?: string;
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
export function settled(task: Plan["task"], { target, tip, pullRequest, merged = [] }: Sighting): Outcome | undefined {
  if (!pullRequest) return undefined;
  const record = readBody(pullRequest.body)?.record;
  const { spec, feedback } = marksAsked(task, target);
  const done = [...(record?.done ?? []), ...merged.flatMap(marksDone)];
  const isDone = (mark: string) => done.includes(mark);
  if (pullRequest.state === "merged") {
    if (!feedback.every(isDone)) {
      const message = `${pullRequest.url} is merged, and has no record of this feedback. If it is still wanted, make a new task.`;
      return failed("already-merged", message, pullRequest);
    }
    const warnings = record && !isDone(spec) ? ["It was merged with an earlier specification."] : [];
    return { status: "merged", pullRequest, warnings };
  }
  if (pullRequest.state === "closed" || !tip) {
    const how = pullRequest.state === "closed" ? "was closed without a merge" : "has lost its branch";
    return failed("pull-request-closed", `${pullRequest.url} ${how}. Reopen it, or use a new task id.`, pullRequest);
  }
  const current = record?.commit === tip && record.work && !exposes(task, record) && [spec, ...feedback].every(isDone);
  return current ? stillOpen(task, pullRequest, tip) : undefined;
}

/** The table of repeats in docs/repeats.md, for a target that `settled` left open. */
export function decide(
  task: Plan["task"],
  sighting: Sighting,
  history: History | undefined,
  successors: readonly string[],
): Standing {
  const { target, base, tip, source, pullRequest } = sighting;
  const hasWork = Boolean(history?.work.length || (pullRequest && readBody(pullRequest.body)));
  const taken = () => {
    const message = `${target.workBranch} exists in ${target.repository} but is not this task's. Use another task id.`;
    return none(failed("work-branch-taken", message));
  };

  if (!base) {
    if (hasWork || !source) return none(failed("branch-missing", `${nameOf(target)} has been deleted.`, pullRequest));
    if (!tip) return { action: "start-line", commit: source };
    return history?.forkPoint === tip ? { action: "start-line", commit: tip, marker: tip } : taken();
  }
  if (!tip || !history) return target.createFrom ? { action: "refuse-line" } : { action: "implement", base };

  const { mergeBase, forkPoint } = history;
  if (mergeBase === tip && !pullRequest && (target.createFrom || hasWork)) {
    return { action: "implement", base, marker: tip };
  }
  if (hasWork && mergeBase) return resume(task, sighting, history, { tip, mergeBase, successors });
  // Where both branches left the source at one commit, a person has committed on the marker, and the line is not at fault.
  if (!target.createFrom || pullRequest || (mergeBase && mergeBase === forkPoint)) return taken();
  return { action: "refuse-line", marker: forkPoint === tip ? tip : undefined };
}

function resume(
  task: Plan["task"],
  { target, pullRequest }: Sighting,
  { work, message }: History,
  { successors, ...branch }: { tip: string; mergeBase: string; successors: readonly string[] },
): Standing {
  const record = pullRequest && readBody(pullRequest.body)?.record;
  const done = [...new Set([...(record?.done ?? []), ...work.toReversed().flatMap(marksDone)])];
  const pushed: Pushed = { ...branch, done, pullRequest };
  const { spec, feedback } = marksAsked(task, target);
  const [newest] = work;
  // The body knows better than the trailers where a person has folded a revision into an older commit.
  const current = done.findLast((mark) => mark === newest?.spec || mark === record?.spec) ?? "";
  const superseded = current !== spec && (done.includes(spec) || successors.includes(current));
  const newFeedback = feedback.some((mark) => !done.includes(mark));

  if (superseded && newFeedback) {
    const advice = "This plan's specification has since been replaced. Plan the feedback again with the current task.";
    return none(failed("superseded", advice, pullRequest));
  }
  if (!superseded && (current !== spec || newFeedback)) return { action: "revise", ...pushed };
  const described = newest && record?.work === keyOf(newest) && !exposes(task, record);
  if (pullRequest && (newest?.spec !== current || superseded || described))
    return none(stillOpen(task, pullRequest, branch.tip));
  return { action: "describe", work: newest as Work, message, ...pushed };
}

/** The specifications that some line carried out after this plan's, and which are therefore newer on every line. */
export function successorsOf(task: Plan["task"], sightings: readonly Sighting[]): string[] {
  const spec = markOf(task.spec);
  return sightings.flatMap(({ pullRequest }) => {
    const done = (pullRequest && readBody(pullRequest.body)?.record.done) ?? [];
    return done.includes(spec) ? done.slice(done.indexOf(spec) + 1) : [];
  });
}

/** Whether the task became confidential after the body was written. */
function exposes(task: Plan["task"], record: BodyRecord): boolean {
  return Boolean(task.confidential && !record.confidential);
}

/** An earlier attempt's pull request, as it is. */
export function stillOpen(task: Plan["task"], found: PullRequest, tip: string): Outcome & { status: "opened" } {
  const record = readBody(found.body)?.record;
  const stale = record && record.commit !== tip;
  const warnings = [
    stale && `The evidence is for an earlier commit, ${record.commit.slice(0, 10)}.`,
    record && record.spec !== markOf(task.spec) && "It follows another specification than this plan's.",
  ];
  return {
    status: "opened",
    commit: tip,
    pullRequest: { ...found, headCommit: tip },
    proven: Boolean(record?.proven && !stale),
    ...(stale && { staleEvidence: record.commit }),
    warnings: warnings.flatMap((warning) => warning || []),
  };
}
