import { capture } from "../../change/capture.ts";
import { EverylineError } from "../../errors.ts";
import type { GateResult } from "../../gates/gate.ts";
import { lineOf } from "../../run/context.ts";
import type { Job } from "../../run/job.ts";
import { readTrailers } from "../../run/trailers.ts";
import { type Action, type HandedWork, sameLine } from "../board/events.ts";
import { refusalError, refuse } from "../board/refusal.ts";
import type { CardWorkspace } from "../board/state.ts";
import { mayWrite } from "./check-out.ts";
import { examine, jobOn, proofIn } from "./examine.ts";
import { asReason, onCard, type Seat, type Step, targetOf } from "./step.ts";
import { commitWork, pushWork } from "./work-branch.ts";

/** One target's tree that has passed its gates. It is the base's own tree where the target was left alone. */
export interface Passed {
  job: Job;
  tree: string;
  gates: readonly GateResult[];
  summary: string;
}

/**
 * Captures the card's folders, runs the gates and the control break, and only then pushes. Work that fails is refused
 * by the rule `evidence`, and stays in its folders with the card still claimed.
 */
export function handInCard(seat: Seat, id: string, summary = ""): Promise<HandedWork[]> {
  return onCard(seat, id, async (step) => {
    const { run, card } = step;
    await mayWrite(step);
    const current = card.workspaces.find(({ name, member }) => name === card.workspace && member === seat.name);
    if (!current) throw refusalError(refuse("evidence", `${id} has no folder to hand in. Check it out first.`));
    const workspace = await run.git.open(current.name, run);

    const passed: Passed[] = [];
    for (const folder of current.folders) {
      const job = await jobOn(run, workspace, targetOf(run, folder), folder.base);
      const { tree, problem } = await capture(job.store, job.store.folder(folder.directory), folder.baseline);
      const { gates, failure } = problem ? { gates: [], failure: problem.message } : await examine(run, job, tree);
      if (failure) throw refusalError(refuse("evidence", failure));
      passed.push({ job, tree, gates, summary: await run.mask(summary) });
    }
    return send(step, current, passed);
  });
}

/** Commits and pushes what has passed, and records the hand-in. It is safe to repeat after a crash at any point. */
export async function send(step: Step, from: Omit<CardWorkspace, "member">, passed: readonly Passed[]) {
  const { run, card } = step;
  const pushes: { job: Job; work: HandedWork; tip?: string }[] = [];
  for (const { job, tree, gates, summary } of passed.filter(({ job, tree }) => tree !== job.baseTree)) {
    const tip = await tipToBuildOn(step, job, from.folders.find((folder) => sameLine(folder, job.target))?.tip);
    const work = await commitWork(run, job, tree, summary, tip);
    const review = gates.filter(({ gate }) => gate === "review");
    pushes.push({ job, tip, work: { ...work, proof: proofIn(gates), summary: summary.slice(0, 4000), gates: review } });
  }
  const unchanged = passed
    .filter(({ job, tree }) => tree === job.baseTree)
    .map(({ job, summary }) => ({ ...lineOf(job.target), reason: asReason(summary) }));
  const work = pushes.map(({ work }) => work);

  const action: Action = { type: "handed-in", card: card.id, workspace: from.name, work, unchanged };
  await step.check(action);
  for (const { job, work, tip } of pushes) await pushWork(run, job.store, work, tip);
  await step.record(action);
  return work;
}

/** A hand-in that died after its push has left a commit, which may be built on. A person's commit would be undone. */
async function tipToBuildOn({ run, card }: Step, { store, target }: Job, atCheckout?: string) {
  const { repository, workBranch } = target;
  const listed = (await run.git.listBranches(await run.remote(repository), run)).get(workBranch);
  if (!listed || listed === atCheckout) return listed;
  const tips = await store.fetch(await run.remote(repository), { branches: [workBranch] });
  const commit = await store.readCommit(tips.get(workBranch) as string);
  if (readTrailers(card.id, target.branch, commit).some(({ reviewedTree }) => reviewedTree === commit.tree))
    return commit.id;
  const advice = "Release the card and claim it again: the new folder will hold their work, and this one is kept.";
  throw new EverylineError("git-failed", `Someone has pushed to ${workBranch} since the checkout. ${advice}`);
}
