import pMap from "p-map";
import { EverylineError } from "../errors.ts";
import type { Plan, PlanTarget } from "../plan/types.ts";
import type { GitWorkspace } from "../ports/git-engine.ts";
import { isCommitId } from "../task/names.ts";
import { IO_CONCURRENCY, type Run } from "./context.ts";
import { crashed, type Outcome } from "./outcome.ts";
import { refuseMissing } from "./refuse-missing.ts";
import { type Branches, listAll, readHistory, readMerged, refuseEmpty, sight, tipsOf } from "./sight.ts";
import { decide, type Sighting, type Standing, settled, successorsOf } from "./standing.ts";

export interface Position extends Sighting {
  standing: Standing;
}

/** A sighting, with its outcome where that is already settled. */
type Seen = Sighting & { outcome?: Outcome };

export interface Survey {
  /** In the plan's order. */
  positions: Position[];
  /** What was fetched. Empty where no target has anything left to do. */
  branches: Branches;
}

/** Learns from the remotes where each target stands, and fetches what the work needs. It changes nothing there. */
export async function survey(run: Run, workspace: GitWorkspace, known: ReadonlyMap<string, Outcome>): Promise<Survey> {
  const { plan } = run;
  const listed = await listAll(run, [...plan.targets, ...plan.references]);
  refuseEmpty(listed);

  const look = async (target: PlanTarget): Promise<Seen> => {
    const earlier = known.get(target.directory);
    if (earlier) return { target, ...tipsOf(target, listed), outcome: earlier };
    try {
      const sighting = await sight(run, target, listed);
      const merged = await readMerged(run, workspace.store(target.repository), plan.task, sighting);
      return { ...sighting, outcome: settled(plan.task, { ...sighting, merged }) };
    } catch (error) {
      if (error instanceof EverylineError && !error.retryable) throw error;
      return { target, outcome: await crashed(run, "host-failed", error) };
    }
  };
  const sightings = await pMap(plan.targets, look, { concurrency: IO_CONCURRENCY });
  const unsettled = sightings.filter(({ outcome }) => !outcome);
  // Only the agent reads references, and a target with a work branch may turn out not to need it.
  refuseMissing(plan, unsettled, listed, unsettled.some(({ tip }) => !tip) ? plan.references : []);
  const branches: Branches = unsettled.length ? await fetchAll(run, workspace, listed, unsettled) : new Map();

  const positions = await place(plan.task, sightings, branches, workspace);
  if (positions.some(needsAgent)) refuseMissing(plan, unsettled, listed, plan.references);
  return { positions, branches };
}

/** Gives each target its standing. `workspace` holds what was `fetched`, which must cover every unsettled work branch. */
export function place(
  task: Plan["task"],
  sightings: readonly Seen[],
  fetched: Branches,
  workspace?: GitWorkspace,
): Promise<Position[]> {
  const successors = successorsOf(task, sightings);
  const placeOne = async ({ outcome, ...seen }: Seen): Promise<Position> => {
    if (outcome) return { ...seen, standing: { action: "none", outcome } };
    // A branch may have moved between the listing and the fetch.
    const tips = Object.entries(tipsOf(seen.target, fetched)).filter(([, commit]) => commit);
    const sighting = { ...seen, ...Object.fromEntries(tips) };
    const history = workspace && (await readHistory(workspace.store(seen.target.repository), task, sighting));
    return { ...sighting, standing: decide(task, sighting, history, successors) };
  };
  return pMap(sightings, placeOne, { concurrency: IO_CONCURRENCY });
}

/** One fetch per repository. */
async function fetchAll(run: Run, workspace: GitWorkspace, listed: Branches, unsettled: Sighting[]): Promise<Branches> {
  const fetchOne = async ([repository, tips]: [string, Map<string, string>]) => {
    const here = (line: { repository: string }) => line.repository === repository;
    const references = run.plan.references.filter(here);
    const names = [
      ...run.plan.targets
        .filter(here)
        .flatMap(({ branch, workBranch, createFrom }) => [branch, workBranch, createFrom]),
      ...references.map(({ ref }) => ref),
    ];
    const branches = [...new Set(names)].filter((name): name is string => name !== undefined && tips.has(name));
    const commits = references.flatMap(({ ref }) => (isCommitId(ref) ? ref : []));
    if (branches.length + commits.length === 0) return [repository, new Map<string, string>()] as const;

    run.emit({ type: "fetching", repository });
    const fullHistory = unsettled.some(({ target, tip }) => here(target) && tip);
    try {
      const remote = await run.remote(repository);
      return [repository, await workspace.store(repository).fetch(remote, { branches, commits, fullHistory })] as const;
    } catch (error) {
      if (!(error instanceof EverylineError) || error.code !== "branch-missing") throw error;
      // It was listed a moment ago, so it has just been merged or swept.
      throw new EverylineError(error.code, error.message, { retryable: true });
    }
  };
  return new Map(await pMap(listed, fetchOne, { concurrency: IO_CONCURRENCY }));
}

export function needsAgent({ standing: { action } }: Position): boolean {
  return action === "start-line" || action === "implement" || action === "revise";
}

/** The source of a line that this task has created, in this attempt or an earlier one. */
export function createdFrom({ target, base, pullRequest, standing }: Position): string | undefined {
  if (standing.action === "none" && standing.outcome.createdFrom) return standing.outcome.createdFrom;
  return (base || pullRequest) && standing.action !== "refuse-line" ? target.createFrom : undefined;
}
