import { describeBlock } from "../../branches/blocking-branch.ts";
import { mergeOntoLine } from "../../change/merge.ts";
import { type CheckedOut, checkOut, readingOfReferences } from "../../pipeline/check-out.ts";
import { checkRules } from "../../pipeline/check-rules.ts";
import { baseChanged } from "../../pipeline/find-pull-request.ts";
import { createJob, type JobStart } from "../../pipeline/job.ts";
import type { Remotes } from "../../pipeline/remotes.ts";
import type { Plan, PlanTarget } from "../../plan/types.ts";
import type { Commit, GitWorkspace } from "../../ports/git-engine.ts";
import { readTrailers } from "../../records/trailers.ts";
import { lineOf } from "../../task/line.ts";
import { isCommitId } from "../../task/names.ts";
import { type CardFolder, sameLine } from "../board/events.ts";
import { type Assignment, asReason, newWorkspace, onCard, type Seat } from "./assignment.ts";
import { EARLIER } from "./earlier-attempts.ts";
import { fetchWork } from "./work-branch.ts";
export type CheckoutResult =
  | { status: "checked-out"; folders: readonly CardFolder[] }
  /** A parked card is one that no attempt could finish. After a failure, the card is still claimed. */
  | { status: "parked" | "failed"; reason: string };

/** Gives a claimed card its folders, set up and ready. Asking again gives the same ones. */
export function checkOutCard(seat: Seat, id: string): Promise<CheckoutResult> {
  return onCard(seat, id, async (assignment) => {
    const { card } = assignment;
    await checkOwner(assignment);
    const current = card.workspaces.find(({ name }) => name === card.workspace);
    if (current?.member === seat.name) return { status: "checked-out", folders: current.folders };
    await checkRules(assignment.context, assignment.plan.task, assignment.plan.targets);
    const result = await checkOutAttempt(assignment, { lookAtBase: false });
    return "folders" in result ? { status: result.status, folders: result.folders } : result;
  });
}

/** Throws the board's refusal unless this member holds the card. It asks whether a checkout could be recorded now. */
export function checkOwner({ check, card }: Assignment): Promise<void> {
  return check({ type: "checked-out", card: card.id, workspace: "", folders: [] });
}

/** Each attempt has a workspace of its own, so a member that was taken for dead can spoil nobody's work. */
export async function checkOutAttempt(assignment: Assignment, options = { lookAtBase: true }) {
  const { card, record } = assignment;
  const { name, workspace, discard } = await newWorkspace(assignment);
  let recorded = false;
  try {
    const result = await checkOutInto(assignment, workspace, options);
    if (result.status === "parked") await record({ type: "parked", card: card.id, reason: result.reason });
    if (result.status !== "checked-out") return result;
    await record({ type: "checked-out", card: card.id, workspace: name, folders: result.folders });
    recorded = true;
    return { ...result, workspace, name };
  } finally {
    if (!recorded) await discard();
  }
}

async function checkOutInto(assignment: Assignment, workspace: GitWorkspace, options: { lookAtBase: boolean }) {
  const { context, plan, card } = assignment;
  const stop = (status: "parked" | "failed", reason: string) => ({ status, reason: asReason(reason) });
  const isMerged = (target: PlanTarget) => card.work.some((work) => work.merged && sameLine(work, target));
  const branches = await fetchReferences(context.remotes, plan, workspace);
  const starts: JobStart[] = [];
  for (const target of plan.targets.filter((target) => !isMerged(target))) {
    const start = await startOf(assignment, workspace, target);
    if ("taken" in start) return stop("parked", `${start.taken} Add the card again under another id.`);
    if ("blockedBy" in start) return stop("parked", describeBlock(target, start.blockedBy));
    starts.push(start);
    branches.set(target.repository, new Map(branches.get(target.repository)).set(target.branch, start.start));
  }
  const jobs = starts.map((start) => {
    const shown = new Map(branches.get(start.target.repository));
    if (start.expected) shown.set(EARLIER, start.expected);
    return createJob(context, workspace, { ...start, branches: shown });
  });

  const reading = readingOfReferences(plan.references, branches);
  const { active, ended } = await checkOut(
    context,
    workspace,
    { active: await Promise.all(jobs), ended: new Map() },
    reading,
    options,
  );
  for (const outcome of ended.values()) if (outcome.status === "failed") return stop("failed", outcome.error.message);
  const absent = plan.targets.filter(isMerged).map(({ directory }) => directory);
  return { status: "checked-out" as const, folders: active.map(folderOf), checkedOut: active, absent };
}

function folderOf({ job: { target, start, expected, carried }, folder, baseline }: CheckedOut): CardFolder {
  const place = { directory: target.directory, path: folder.path };
  return { ...lineOf(target), ...place, base: start, tip: expected, carried: carried !== undefined, baseline };
}

/** The line as it is now, with an earlier attempt's changes laid over it where they still fit. */
async function startOf(
  { context: { remotes, style }, plan: { task }, card }: Assignment,
  workspace: GitWorkspace,
  target: PlanTarget,
): Promise<JobStart | { taken: string } | { blockedBy: string }> {
  const pullRequest = await remotes.findPullRequest(target);
  const moved = baseChanged(target, pullRequest);
  if (moved) return { taken: moved };
  if (pullRequest && pullRequest.state !== "open") return { taken: `${pullRequest.url} is ${pullRequest.state}.` };
  const store = workspace.store(target.repository);
  const known = card.work.find((work) => sameLine(work, target));
  const { line, work, blockedBy } = await fetchWork(remotes, store, target, known);
  if (blockedBy) return { blockedBy };
  const start = { task, target, start: line, expected: work?.commit };
  if (!work) return start;

  const isOurs = (commit: Commit) => readTrailers(card.id, target.branch, commit).length > 0;
  if (!known && !(await store.log(work.commit, line)).some(isOurs)) {
    return { taken: `${target.workBranch} exists in ${target.fork ?? target.repository}, and is not this card's.` };
  }
  const { tree, conflicts } = await mergeOntoLine(store, work, line);
  if (conflicts.length > 0) return start;
  const commit = await store.writeCommit({
    tree,
    parents: [line],
    message: "The earlier attempt\n",
    author: await style.author(),
  });
  return { ...start, carried: { commit, tree } };
}

async function fetchReferences(remotes: Remotes, { references }: Plan, workspace: GitWorkspace) {
  const branches = new Map<string, Map<string, string>>();
  for (const { repository, ref } of references) {
    const request = isCommitId(ref) ? { branches: [], commits: [ref] } : { branches: [ref] };
    const tips = await remotes.fetch(workspace.store(repository), repository, request);
    branches.set(repository, new Map([...(branches.get(repository) ?? []), ...tips]));
  }
  return branches;
}
