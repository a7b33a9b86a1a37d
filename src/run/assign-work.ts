import type { Batch } from "../pipeline/batch.ts";
import { type Reading, readingOfReferences } from "../pipeline/check-out.ts";
import type { Context } from "../pipeline/context.ts";
import { createJob, type Job, type JobStart } from "../pipeline/job.ts";
import type { Outcome } from "../pipeline/outcome.ts";
import type { Plan } from "../plan/types.ts";
import type { GitWorkspace } from "../ports/git-engine.ts";
import type { Trailers } from "../records/trailers.ts";
import type { RemoteView } from "./remote/read-state.ts";
import type { PushedWork } from "./remote/remote-state.ts";
/** Work that an earlier attempt pushed, and that no pull request describes. */
export interface Undescribed {
  job: Job;
  trailers: Trailers;
  message: string;
}

/** Turns each target's next action into the pipeline's input. The targets that need no agent are there to be read. */
export async function assignWork(
  context: Pick<Context, "runCommand" | "relatedCommits">,
  { task, references }: Plan,
  workspace: GitWorkspace,
  { targets, branches: fetched }: RemoteView,
): Promise<{ jobs: Job[]; undescribed: Batch<Undescribed>; reading: Reading[] }> {
  const jobs: Job[] = [];
  const undescribed: Undescribed[] = [];
  const ended = new Map<string, Outcome>();
  const reading = readingOfReferences(references, fetched);

  for (const { target, next } of targets) {
    const { repository, directory } = target;
    const branches = fetched.get(repository);
    const jobFrom = (start: Omit<JobStart, "task" | "target">) =>
      createJob(context, workspace, { task, target, branches, ...start });
    const resume = ({ tip, mergeBase, done, pullRequest, test }: PushedWork) =>
      jobFrom({ start: tip, base: mergeBase, expected: tip, revises: { done, pullRequest, test } });

    if (next.action === "implement") jobs.push(await jobFrom({ start: next.base, expected: next.marker }));
    else if (next.action === "revise") jobs.push(await resume(next));
    else {
      if (next.action === "none") ended.set(directory, next.outcome);
      if (next.action === "describe") undescribed.push({ job: await resume(next), ...next.newest });
      const showsWork = next.action !== "none" || next.outcome.status === "opened";
      const commit = (showsWork && branches?.get(target.workBranch)) || branches?.get(target.branch);
      reading.push({ repository, directory, commit, branches });
    }
  }
  return { jobs, undescribed: { active: undescribed, ended }, reading };
}
