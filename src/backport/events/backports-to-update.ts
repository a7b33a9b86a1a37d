import pMap from "p-map";
import { IO_CONCURRENCY } from "../../pipeline/batch.ts";
import type { Remotes } from "../../pipeline/remotes.ts";
import type { PullRequest } from "../../ports/git-host.ts";
import { readBody } from "../../records/body.ts";
import { allLines } from "../../task/targets-from-labels.ts";
import type { RepositorySettings } from "../../task/types.ts";
import { findPullRequest } from "../find-pull-request.ts";
import { requireMethods } from "../host-methods.ts";
import { backportPlace, originalOf } from "../original-of.ts";
import type { PullRequestInput } from "../task-from-pull-request.ts";
import type { UpdateJob } from "./types.ts";

/** The originals that an update is about, each with the lines on which it has a backport. It never adds a line. */
export async function backportsToUpdate(
  remotes: Remotes,
  job: UpdateJob,
  settings: RepositorySettings,
): Promise<PullRequestInput[]> {
  const byOriginal = new Map<string, PullRequest[]>();
  for (const pullRequest of await candidates(remotes, job, settings)) {
    // People closed it, or retired its line, and so have had the last word.
    if (pullRequest.state === "closed" || !allLines(settings).includes(pullRequest.base)) continue;
    const id = await originalOf(remotes.host, pullRequest, settings);
    if (id) byOriginal.set(id, [...(byOriginal.get(id) ?? []), pullRequest]);
  }
  return [...byOriginal].map(([id, backports]) => ({
    id,
    targets: [...new Set(backports.map(({ base }) => base))].map((branch) => ({ branch })),
    // An update must not publish what the first run was told to keep back.
    confidential: backports.some(({ body }) => readBody(body)?.record.confidential) || undefined,
  }));
}

async function candidates(remotes: Remotes, job: UpdateJob, settings: RepositorySettings): Promise<PullRequest[]> {
  const { host } = remotes;
  const repository = settings.id;
  if ("id" in job && job.id) {
    const { pullRequest } = await findPullRequest(host, job, [settings]);
    if (pullRequest.state !== "merged") return [pullRequest];
    const find = (line: string) => remotes.findPullRequest(backportPlace(settings, pullRequest.id, line));
    const backports = await pMap(allLines(settings), find, { concurrency: IO_CONCURRENCY });
    return [pullRequest, ...backports.filter((backport) => backport !== undefined)];
  }
  const { line, commit } = job as { line?: string; commit?: string };
  if (line && !allLines(settings).includes(line)) return [];
  requireMethods(host, ["listPullRequests"], "Finding the open backports");
  if (line) return host.listPullRequests({ repository, state: "open", base: line });

  // A listed pull request's head can lag behind its branch.
  const tips = await remotes.listBranches(settings.fork ?? repository);
  return (await host.listPullRequests({ repository, state: "open" })).filter(({ head }) => tips.get(head) === commit);
}
