import pMap from "p-map";
import { type Baseline, baselineAfterSetup, cleanBaseline } from "../change/capture.ts";
import { type Observation, observeTwice } from "../checks/check-runner.ts";
import { transcript } from "../checks/run-command.ts";
import type { Plan } from "../plan/types.ts";
import type { GitFolder, GitWorkspace } from "../ports/git-engine.ts";
import { lineOf } from "../task/line.ts";
import { isCommitId } from "../task/names.ts";
import { advance, type Batch, IO_CONCURRENCY } from "./batch.ts";
import type { Context } from "./context.ts";
import type { Job } from "./job.ts";
import { failed, type Outcome } from "./outcome.ts";
import type { Branches } from "./remotes.ts";

/** A target's folder, ready for the agent. */
export interface CheckedOut {
  job: Job;
  folder: GitFolder;
  baseline: Baseline;
  /** What `reproduce` shows on the line without the task's work. */
  before?: Observation;
  /** What `verify` shows there. */
  verified?: Observation;
}

/** A folder that the agent may read but not change. It has no commit where its branch does not exist. */
export interface Reading {
  repository: string;
  directory: string;
  commit?: string;
  branches?: ReadonlyMap<string, string>;
}

type CheckOutContext = Pick<Context, "secrets" | "signal" | "emit" | "runsCommands" | "concurrency">;

/** Gives each job a folder in which `setup` has run, and checks out what the agent may read beside them. */
export async function checkOut(
  context: CheckOutContext,
  workspace: GitWorkspace,
  jobs: Batch<Job>,
  reading: readonly Reading[],
): Promise<Batch<CheckedOut>> {
  const { concurrency, signal } = context;
  const code = "git-failed";
  const planned = { ...jobs, active: jobs.active.map((job) => ({ job })) };
  let batch = await advance(context, planned, ({ job }) => writeFolder(context, job), { code });
  if (context.runsCommands) {
    batch = await advance(context, batch, (item) => setUp(context, item), { code, concurrency });
    // Baselines come last, so that nothing that any line's commands wrote counts as the agent's.
    batch = await advance(context, batch, takeBaseline, { code });
  }
  signal.throwIfAborted();

  const read = async ({ repository, commit, ...folder }: Reading) =>
    commit && workspace.store(repository).checkout({ ...folder, commit });
  await pMap(batch.active.length > 0 ? reading : [], read, { concurrency: IO_CONCURRENCY });
  signal.throwIfAborted();
  return batch;
}

export function readingOfReferences(references: Plan["references"], branches: Branches): Reading[] {
  return references.map(({ repository, ref, directory }) => {
    const tips = branches.get(repository);
    return { repository, directory, commit: isCommitId(ref) ? ref : tips?.get(ref), branches: tips };
  });
}

async function writeFolder({ emit }: Pick<Context, "emit">, job: Job): Promise<CheckedOut> {
  const { store, target, branches } = job;
  const { commit, tree } = job.carried ?? { commit: job.start, tree: job.startTree };
  const folder = await store.checkout({ directory: target.directory, commit, head: target.workBranch, branches });
  emit({ type: "checked-out", ...lineOf(target), path: folder.path });
  return { job, folder, baseline: cleanBaseline(tree) };
}

async function setUp({ emit }: CheckOutContext, item: CheckedOut): Promise<CheckedOut | Outcome> {
  const { task, target, runner, baseTree } = item.job;
  const { verify } = target.checks;
  // These get checkouts of their own, so that what they write cannot end up in the change. They go before the agent's
  // `setup`: where setups share one environment, such as an editable install, the last one wins.
  const before = task.reproduce ? await observeTwice(runner, baseTree, task.reproduce) : undefined;
  const verified = verify ? await runner.observe(baseTree, verify) : undefined;

  const { path } = item.folder;
  const setup = target.checks.setup && (await item.job.run(target.checks.setup, item.folder)).run;
  if (setup && setup.outcome !== "passed") {
    const message = `The setup command failed before the agent started (${setup.ending}).\n${transcript(setup)}`;
    return { ...failed("setup-failed", message), keptAt: path };
  }
  if (verified?.cannotStart) {
    const message = `The verify command cannot start on the untouched base (${verified.run.ending}), so no change could pass.`;
    return failed("verify-failed", `${message}\n${transcript(verified.run)}`);
  }
  const outcome = before?.outcome;
  const known = outcome === "passed" || outcome === "failed";
  if (outcome) emit({ type: "reproduced", ...lineOf(target), ...(known && { affected: outcome === "failed" }) });
  return { ...item, before, verified };
}

async function takeBaseline(item: CheckedOut): Promise<CheckedOut> {
  const { task, target } = item.job;
  if (!task.reproduce && !target.checks.setup) return item;
  return { ...item, baseline: await baselineAfterSetup(item.folder, item.baseline.tree) };
}
