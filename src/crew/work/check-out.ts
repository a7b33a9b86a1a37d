import type { PlanTarget } from "../../plan/types.ts";
import type { GitWorkspace } from "../../ports/git-engine.ts";
import { lineOf, type Run } from "../../run/context.ts";
import type { Outcomes } from "../../run/outcome.ts";
import { type Prepared, prepare, prepareReading } from "../../run/prepare.ts";
import { type Branches, findPullRequest } from "../../run/sight.ts";
import { readTrailers } from "../../run/trailers.ts";
import { isCommitId } from "../../task/names.ts";
import { type CardFolder, sameLine } from "../board/events.ts";
import { EARLIER } from "./earlier-attempts.ts";
import { jobOn } from "./examine.ts";
import { asReason, newWorkspace, onCard, type Seat, type Step } from "./step.ts";
import { fetchWork, layOver } from "./work-branch.ts";

export type CheckoutResult =
  | { status: "checked-out"; folders: readonly CardFolder[] }
  /** A parked card is one that no attempt could finish. After a failure, the card is still claimed. */
  | { status: "parked" | "failed"; reason: string };

/** Gives a claimed card its folders, set up and ready. Asking again gives the same ones. */
export function checkOutCard(seat: Seat, id: string): Promise<CheckoutResult> {
  return onCard(seat, id, async (step) => {
    await mayWrite(step);
    const current = step.card.workspaces.find(({ name }) => name === step.card.workspace);
    if (current?.member === seat.name) return { status: "checked-out", folders: current.folders };
    const result = await checkOut(step);
    return "folders" in result ? { status: result.status, folders: result.folders } : result;
  });
}

export function mayWrite({ check, card }: Step): Promise<void> {
  return check({ type: "checked-out", card: card.id, workspace: "", folders: [] });
}

/** Each attempt has a workspace of its own, so a member that was taken for dead can spoil nobody's work. */
export async function checkOut(step: Step) {
  const { card } = step;
  const { name, workspace, discard } = await newWorkspace(step);
  let recorded = false;
  try {
    const result = await fill(step, workspace);
    if (result.status === "parked") await step.record({ type: "parked", card: card.id, reason: result.reason });
    if (result.status !== "checked-out") return result;
    await step.record({ type: "checked-out", card: card.id, workspace: name, folders: result.folders });
    recorded = true;
    return { ...result, workspace, name };
  } finally {
    if (!recorded) await discard();
  }
}

async function fill(step: Step, workspace: GitWorkspace) {
  const { run, card } = step;
  const stop = (status: "parked" | "failed", reason: string) => ({ status, reason: asReason(reason) });
  const branches = await fetchReferences(run, workspace);
  const starts = [];
  for (const target of run.plan.targets) {
    if (card.work.some((work) => work.merged && sameLine(work, target))) continue;
    const start = await startOf(step, workspace, target);
    if ("taken" in start) return stop("parked", `${start.taken} Add the card again under another id.`);
    starts.push(start);
    branches.set(target.repository, new Map(branches.get(target.repository)).set(target.branch, start.job.start));
  }

  const outcomes: Outcomes = new Map();
  const jobs = starts.map(({ job, from, tip }) => {
    const shown = new Map(branches.get(job.target.repository));
    return { ...job, ...from, branches: tip ? shown.set(EARLIER, tip) : shown };
  });
  const ready = await prepare(run, jobs, outcomes);
  for (const outcome of outcomes.values())
    if (outcome.status === "failed") return stop("failed", outcome.error.message);
  const absent = await prepareReading(run, workspace, { positions: [], branches });

  const prepared = starts.map(({ job }, i): Prepared => ({ ...(ready[i] as Prepared), job }));
  const folders = starts.map(({ job, from, tip }, i): CardFolder => {
    const { folder, baseline } = prepared[i] as Prepared;
    const place = { directory: job.target.directory, path: folder.path };
    return { ...lineOf(job.target), ...place, base: job.start, tip, carried: from !== undefined, baseline };
  });
  const finished = run.plan.targets.filter((target) => !folders.some((folder) => sameLine(folder, target)));
  absent.push(...finished.map(({ directory }) => directory));
  return { status: "checked-out" as const, folders, prepared, absent };
}

/** The line as it is now, with an earlier attempt's changes laid over it where they still fit. */
async function startOf({ run, card }: Step, workspace: GitWorkspace, target: PlanTarget) {
  const pullRequest = await findPullRequest(run, target);
  if (pullRequest && pullRequest.state !== "open") return { taken: `${pullRequest.url} is ${pullRequest.state}.` };
  const store = workspace.store(target.repository);
  const known = card.work.find((work) => sameLine(work, target));
  const { line, work } = await fetchWork(run, store, target, known);
  const job = await jobOn(run, workspace, target, line);
  if (!work) return { job };

  if (
    !known &&
    !(await store.log(work.commit, line)).some((commit) => readTrailers(card.id, target.branch, commit).length > 0)
  ) {
    return { taken: `${target.workBranch} exists in ${target.repository}, and is not this card's.` };
  }
  const laid = await layOver(store, work, line);
  if ("both" in laid) return { job, tip: work.commit };
  const { author } = run.options;
  const start = await store.writeCommit({ tree: laid.tree, parents: [line], message: "The earlier attempt\n", author });
  return { job, tip: work.commit, from: { start, startTree: laid.tree } };
}

async function fetchReferences(run: Run, workspace: GitWorkspace): Promise<Branches> {
  const branches: Branches = new Map();
  for (const reference of run.plan.references) {
    const { repository, ref } = reference;
    const request = isCommitId(ref) ? { branches: [], commits: [ref] } : { branches: [ref] };
    const tips = await workspace.store(repository).fetch(await run.remote(repository), request);
    branches.set(repository, new Map([...(branches.get(repository) ?? []), ...tips]));
  }
  return branches;
}
