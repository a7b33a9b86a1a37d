import pMap from "p-map";
import { parsePlan } from "../plan/parse-plan.ts";
import type { Plan } from "../plan/types.ts";
import type { PullRequest } from "../ports/git-host.ts";
import type { RepositorySettings } from "../task/types.ts";
import { type Connection, type ConnectionOptions, connect, safeError } from "./connection.ts";
import { IO_CONCURRENCY, lineOf } from "./context.ts";
import { type Branches, listAll, sight } from "./sight.ts";
import { type Sighting, settled } from "./standing.ts";
import { createdFrom, needsAgent, type Position, place } from "./survey.ts";
import { closeWorkspaces, openWorkspace } from "./workspaces.ts";

/** Where one target stands on the remote. */
export interface TargetStatus {
  repository: string;
  branch: string;
  /** `not-started` covers a failed or untouched target too, since those leave nothing on the remote. */
  status:
    | "not-started"
    | "pushed"
    | PullRequest["state"]
    | "work-branch-taken"
    | "branch-exists"
    | "branch-missing"
    | "source-branch-missing";
  workBranch: string;
  /** The work branch's tip, where the branch exists. */
  tip?: string;
  pullRequest?: PullRequest;
  /** Set where this task created the line, and it is still there. */
  createdFrom?: string;
  /** Whether `executePlan` would give this target to the agent. */
  needsAgent: boolean;
}

/** Tells where each target stands, in the plan's order, with no agent and no checkout. It changes nothing. */
export async function taskStatus(plan: Plan, options: ConnectionOptions): Promise<TargetStatus[]> {
  const { task, targets } = parsePlan(plan);
  const connection = connect(options);
  try {
    const listed = await listAll(connection, targets);
    const sightings = await pMap(targets, (target) => sight(connection, target, listed), {
      concurrency: IO_CONCURRENCY,
    });
    return (await positionsOf(connection, task, sightings)).map(statusOf);
  } catch (error) {
    throw await safeError(connection, error);
  }
}

async function positionsOf(connection: Connection, task: Plan["task"], sightings: Sighting[]): Promise<Position[]> {
  const seen = sightings.map((sighting) => ({ ...sighting, outcome: settled(task, sighting) }));
  // Only a work branch that its pull request does not explain is worth a fetch.
  const unclear = seen.filter(({ tip, outcome }) => tip && !outcome);
  const workspace = unclear.length ? await openWorkspace(connection, task.id) : undefined;
  try {
    const fetched: Branches = new Map();
    for (const repository of new Set(unclear.map(({ target }) => target.repository))) {
      const names = unclear
        .filter(({ target }) => target.repository === repository)
        .flatMap(({ target, base, source }) => [target.workBranch, base && target.branch, source && target.createFrom]);
      const request = { branches: [...new Set(names.flatMap((name) => name || []))], fullHistory: true };
      const tips = await workspace?.store(repository).fetch(await connection.remote(repository), request);
      fetched.set(repository, tips ?? new Map());
    }
    return await place(task, seen, fetched, workspace);
  } finally {
    await closeWorkspaces(workspace ? [workspace] : []);
  }
}

function statusOf(position: Position): TargetStatus {
  const { target, base, tip, pullRequest } = position;
  const source = base && createdFrom(position);
  return {
    ...lineOf(target),
    status: stateOf(position),
    workBranch: target.workBranch,
    ...(tip && { tip }),
    ...(pullRequest && { pullRequest }),
    ...(source && { createdFrom: source }),
    needsAgent: needsAgent(position),
  };
}

function stateOf({ target, tip, pullRequest, standing }: Position): TargetStatus["status"] {
  const code = standing.action === "none" && standing.outcome.status === "failed" && standing.outcome.error.code;
  if (code === "work-branch-taken") return "work-branch-taken";
  if (code === "branch-missing") return target.createFrom && !tip ? "source-branch-missing" : "branch-missing";
  if (code === "pull-request-closed") return "closed";
  if (pullRequest) return pullRequest.state;
  if (standing.action === "refuse-line") return "branch-exists";
  return standing.action === "start-line" || standing.action === "implement" ? "not-started" : "pushed";
}

/** The lines that a task created and that a person might now add to `maintainedBranches`. It adds nothing itself. */
export function maintainedOffers(settings: RepositorySettings, statuses: readonly TargetStatus[]): string[] {
  const maintained = new Set(settings.maintainedBranches?.map((name) => name.trim()));
  const offered = statuses.filter(
    ({ repository, branch, status, createdFrom }) =>
      repository === settings.id.trim() &&
      createdFrom &&
      (status === "open" || status === "merged") &&
      !maintained.has(branch),
  );
  return [...new Set(offered.map(({ branch }) => branch))];
}
