import pMap from "p-map";
import { EverylineError } from "../errors.ts";
import type { Plan, PlanTarget } from "../plan/types.ts";
import type { GitStore } from "../ports/git-engine.ts";
import type { Connection } from "./connection.ts";
import { IO_CONCURRENCY } from "./context.ts";
import { readBody } from "./pull-request/layout.ts";
import type { History, Sighting } from "./standing.ts";
import { readTrailers } from "./trailers.ts";

/** Each repository's branches, with their commits. */
export type Branches = Map<string, Map<string, string>>;

export async function listAll(connection: Connection, lines: readonly { repository: string }[]): Promise<Branches> {
  const { git, signal } = connection;
  const list = async (repository: string) =>
    [repository, await git.listBranches(await connection.remote(repository), { signal })] as const;
  return new Map(await pMap(new Set(lines.map(({ repository }) => repository)), list, { concurrency: IO_CONCURRENCY }));
}

export function findPullRequest({ host }: Connection, { repository, workBranch, branch }: PlanTarget) {
  return host.findPullRequest({ repository, head: workBranch, base: branch });
}

export function tipsOf({ repository, branch, workBranch, createFrom }: PlanTarget, branches: Branches) {
  const tips = branches.get(repository);
  return { base: tips?.get(branch), tip: tips?.get(workBranch), source: createFrom && tips?.get(createFrom) };
}

export async function sight(connection: Connection, target: PlanTarget, branches: Branches): Promise<Sighting> {
  const pullRequest = await findPullRequest(connection, target);
  if (pullRequest?.state !== "open" || tipsOf(target, branches).tip) {
    return { target, pullRequest, ...tipsOf(target, branches) };
  }
  // Another attempt has pushed and opened it since the listing.
  const later = (await listAll(connection, [target])).get(target.repository);
  for (const name of [target.branch, target.workBranch]) {
    const commit = later?.get(name);
    if (commit) branches.get(target.repository)?.set(name, commit);
  }
  return { target, pullRequest, ...tipsOf(target, branches) };
}

/** The store must hold the sighting's commits with their full history: in a shallow one, merge bases can be wrong. */
export async function readHistory(store: GitStore, task: Plan["task"], sighting: Sighting) {
  const { target, base, tip, source } = sighting;
  const line = base ?? source;
  if (!tip || !line) return undefined;
  const mergeBase = base && (await store.mergeBase(tip, base));
  // Where the line contains the whole work branch, its tip still tells whose it was.
  const commits = mergeBase === tip ? [await store.readCommit(tip)] : await store.log(tip, line);
  const own = commits.filter((commit) => readTrailers(task.id, target.branch, commit).length);
  return {
    work: own.flatMap((commit) => readTrailers(task.id, target.branch, commit)),
    message: own[0]?.message ?? "",
    mergeBase,
    forkPoint: source && (await store.mergeBase(tip, source)),
  } satisfies History;
}

/** A revision may be pushed and merged before its body is written. Only the merged commit then knows of its feedback. */
export async function readMerged(
  connection: Connection,
  store: GitStore,
  task: Plan["task"],
  { target, pullRequest }: Sighting,
) {
  if (pullRequest?.state !== "merged" || !target.feedback) return undefined;
  const { headCommit, body } = pullRequest;
  if (readBody(body)?.record.commit === headCommit) return undefined;
  try {
    await store.fetch(await connection.remote(target.repository), { branches: [], commits: [headCommit] });
    return readTrailers(task.id, target.branch, await store.readCommit(headCommit));
  } catch (error) {
    // A host need not keep the commits of a squashed branch.
    if (error instanceof EverylineError && error.code === "reference-missing") return undefined;
    throw error;
  }
}

export function refuseEmpty(branches: Branches): void {
  for (const [repository, tips] of branches) {
    if (tips.size > 0) continue;
    throw new EverylineError("repository-empty", `${repository} is empty: it has no branches. Push one first.`);
  }
}
