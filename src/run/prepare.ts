import pMap from "p-map";
import { type Baseline, baselineAfterSetup, cleanBaseline } from "../change/capture.ts";
import type { Observation } from "../checks/check-runner.ts";
import { transcript } from "../checks/run-command.ts";
import { BOTH_WAYS } from "../gates/reproduce.ts";
import type { GitFolder, GitWorkspace } from "../ports/git-engine.ts";
import { isCommitId } from "../task/names.ts";
import { IO_CONCURRENCY, lineOf, type Run } from "./context.ts";
import type { Job } from "./job.ts";
import { crashed, failed, type Outcome, type Outcomes } from "./outcome.ts";
import type { Survey } from "./survey.ts";

/** A job whose folder is ready for the agent. */
export interface Prepared {
  job: Job;
  folder: GitFolder;
  baseline: Baseline;
  /** What `reproduce` shows on the line without the task's work. */
  before?: Observation;
}

/** Checks out and sets up each job. One that fails gets its outcome and is left out. */
export async function prepare(run: Run, jobs: readonly Job[], outcomes: Outcomes): Promise<Prepared[]> {
  async function step(items: Prepared[], concurrency: number, work: (item: Prepared) => Promise<Outcome | undefined>) {
    const guarded = async (item: Prepared) => {
      const outcome = await work(item).catch((error) => crashed(run, "git-failed", error));
      if (outcome) outcomes.set(item.job.target.directory, outcome);
      return outcome ? [] : [item];
    };
    const left = (await pMap(items, guarded, { concurrency })).flat();
    run.signal.throwIfAborted();
    return left;
  }

  const planned = jobs.map((job) => ({
    job,
    folder: job.store.folder(job.target.directory),
    baseline: cleanBaseline(job.startTree),
  }));
  const checkedOut = await step(planned, IO_CONCURRENCY, (item) => checkOut(run, item));
  if (!run.runsCommands) return checkedOut;
  const ready = await step(checkedOut, run.options.concurrency, (item) => setUp(run, item));
  // Baselines come last, so that nothing that any line's commands wrote counts as the agent's.
  return step(ready, IO_CONCURRENCY, async (item) => {
    const { task, target, startTree } = item.job;
    if (task.reproduce || target.checks.setup) item.baseline = await baselineAfterSetup(item.folder, startTree);
    return undefined;
  });
}

async function checkOut(run: Run, item: Prepared): Promise<undefined> {
  const { store, target, start, branches } = item.job;
  item.folder = await store.checkout({ directory: target.directory, commit: start, head: target.workBranch, branches });
  run.emit({ type: "checked-out", ...lineOf(target), path: item.folder.path });
}

async function setUp(run: Run, item: Prepared): Promise<Outcome | undefined> {
  const { task, target, lab, baseTree, pullRequest } = item.job;
  // Never in the agent's folder, where what it wrote could end up in the change. It goes first, so that an environment
  // which every setup shares is left pointing at that folder.
  item.before = task.reproduce ? await lab.observe(baseTree, task.reproduce, BOTH_WAYS) : undefined;

  const { path } = item.folder;
  const setup = target.checks.setup && (await run.command(target.checks.setup, path, target));
  if (setup && setup.outcome !== "passed") {
    const message = `The setup command failed before the agent started (${setup.ending}).\n${transcript(setup)}`;
    return { ...failed("setup-failed", message, pullRequest), keptAt: path };
  }
  const outcome = item.before?.outcome;
  const known = outcome === "passed" || outcome === "failed";
  if (outcome) run.emit({ type: "reproduced", ...lineOf(target), ...(known && { affected: outcome === "failed" }) });
  return undefined;
}

/** Checks out the references and the lines that need no work, and gives the planned folders that do not exist. */
export async function prepareReading(run: Run, workspace: GitWorkspace, { positions, branches }: Survey) {
  const tipOf = (repository: string, name: string) => branches.get(repository)?.get(name);
  const folders = [
    ...run.plan.references.map((reference) => ({
      ...reference,
      commit: isCommitId(reference.ref) ? reference.ref : tipOf(reference.repository, reference.ref),
    })),
    ...positions.flatMap(({ target, standing }) => {
      if (standing.action === "implement" || standing.action === "revise") return [];
      const { repository, branch, workBranch } = target;
      const showsWork = standing.action !== "none" || standing.outcome.status === "opened";
      return { ...target, commit: (showsWork && tipOf(repository, workBranch)) || tipOf(repository, branch) };
    }),
  ];
  const checkOut = async ({ repository, directory, commit }: (typeof folders)[number]) => {
    if (commit) await workspace.store(repository).checkout({ directory, commit, branches: branches.get(repository) });
  };
  await pMap(folders, checkOut, { concurrency: IO_CONCURRENCY });
  return folders.filter(({ commit }) => !commit).map(({ directory }) => directory);
}
