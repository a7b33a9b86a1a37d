import { EverylineError } from "../errors.ts";
import type { ConnectionOptions } from "../pipeline/options.ts";
import { safeError } from "../pipeline/outcome.ts";
import { checkOptions, connectionFields } from "../pipeline/read-options.ts";
import { connect } from "../pipeline/remotes.ts";
import { closeWorkspace, openWorkspace } from "../pipeline/workspace.ts";
import type { TargetStatus } from "./status.ts";

export type SweepStep = { repository: string; workBranch: string } & (
  | { action: "delete"; tip: string }
  | { action: "keep"; reason: string }
);

export type SweepResult = { repository: string; workBranch: string } & (
  | { status: "deleted" }
  | { status: "kept"; reason: string }
);

const REASONS: Record<TargetStatus["status"], string> = {
  merged: "It has commits that were not in the merge.",
  open: "Its pull request is open.",
  closed: "Its pull request was closed without a merge.",
  pushed: "It has work and no pull request.",
  "not-started": "It marks a line that this task started.",
  "work-branch-taken": "It is not this task's.",
  "branch-exists": "Its line is not this task's.",
  "branch-missing": "Its line is gone.",
  "source-branch-missing": "Its line's source is gone.",
};

/** One step for each work branch that exists. Only a branch that was merged at its very tip is deleted. */
export function planSweep(statuses: readonly TargetStatus[]): SweepStep[] {
  return statuses.flatMap(({ repository, workBranch, status, tip, pullRequest }): SweepStep[] => {
    if (!tip) return [];
    return status === "merged" && pullRequest?.headCommit === tip
      ? [{ repository, workBranch, action: "delete", tip }]
      : [{ repository, workBranch, action: "keep", reason: REASONS[status] }];
  });
}

/** Carries out a sweep, and is safe to repeat. A branch that has moved since it was planned is kept. */
export async function applySweep(steps: readonly SweepStep[], options: ConnectionOptions): Promise<SweepResult[]> {
  // Steps are JSON and may have travelled, so they are not trusted to name a work branch.
  const stray = steps.find(({ workBranch }) => !workBranch.startsWith("everyline/"));
  if (stray) throw new EverylineError("invalid-plan", `${stray.workBranch} is not a work branch.`);

  checkOptions(connectionFields, options);
  const remotes = connect(options);
  const workspace = await openWorkspace(options, "sweep");
  async function reasonToKeep({ repository, workBranch: branch, tip }: SweepStep & { action: "delete" }) {
    const result = await remotes.push(workspace.store(repository), repository, { branch, expected: tip });
    if (result.status === "refused") return `The remote refused: ${result.reason}`;
    if (result.status === "pushed") return undefined;
    const branches = await remotes.listBranches(repository);
    return branches.has(branch) ? "It has moved since the sweep was planned." : undefined;
  }

  // One branch's failure must not hide the deletions that were made.
  const failure = async (error: unknown) => `It could not be deleted: ${(await safeError(remotes, error)).message}`;

  try {
    const results: SweepResult[] = [];
    for (const step of steps) {
      const reason = step.action === "keep" ? step.reason : await reasonToKeep(step).catch(failure);
      const { repository, workBranch } = step;
      results.push({ repository, workBranch, ...(reason ? { status: "kept", reason } : { status: "deleted" }) });
    }
    return results;
  } finally {
    await closeWorkspace(workspace);
  }
}
