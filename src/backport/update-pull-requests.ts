import pMap from "p-map";
import * as z from "zod";
import { taskStatus } from "../maintenance/status.ts";
import { applySweep, planSweep } from "../maintenance/sweep.ts";
import { IO_CONCURRENCY } from "../pipeline/batch.ts";
import type { ConnectionOptions, RunOptions } from "../pipeline/options.ts";
import { safeError } from "../pipeline/outcome.ts";
import { checkOptions, executeFields } from "../pipeline/read-options.ts";
import { connect } from "../pipeline/remotes.ts";
import { planRun } from "../plan/plan-run.ts";
import type { Plan } from "../plan/types.ts";
import type { Report } from "../records/report.ts";
import { executePlan } from "../run/execute-plan.ts";
import { lineKey } from "../task/names.ts";
import type { RepositorySettings, Task } from "../task/types.ts";
import { count } from "../text/plain.ts";
import { givesFeedback, readFeedback } from "./feedback/read-feedback.ts";

export interface UpdateOptions extends RunOptions {
  /** As for `planRun`. */
  instructions?: string;
}

/**
 * Keeps a task's pull requests mergeable: it carries out their feedback, mends conflicts and sweeps merged work
 * branches. The report has only the lines whose pull request is open or merged, since no other line is touched.
 */
export async function updatePullRequests(
  task: Task,
  repositories: readonly RepositorySettings[],
  options: UpdateOptions,
): Promise<Report> {
  const whole = planRun(task, repositories);
  checkOptions({ ...executeFields(whole), instructions: z.string().optional() }, options);
  const { instructions, ...run } = options;
  const { host, git, signal } = run;
  const connection = { host, git, signal };

  const live = await linesWithPullRequests(whole, connection);
  const targets = task.targets.filter(({ repository, branch }) => live.has(lineKey(repository, branch)));
  if (targets.length === 0) {
    const warnings = ["No line has a pull request that is open or merged, so there is nothing to update."];
    return { formatVersion: 1, task: { id: task.id, title: whole.task.title }, targets: [], warnings };
  }

  const warnings: string[] = [];
  const onWarning = (warning: string) => warnings.push(warning);
  const found = givesFeedback(host) ? await readFeedback(whole, { host, signal, onWarning }) : [];
  // Feedback would fail as `agent-needed`, and hold up a merge that needs no agent.
  const feedback = run.agent ? found.filter(({ repository, branch }) => live.has(lineKey(repository, branch))) : [];
  if (!run.agent && found.length > 0) onWarning(`It takes an agent to carry out ${count(found.length, "request")}.`);

  const plan = planRun({ ...task, targets }, repositories, { feedback, instructions });
  const report = await executePlan(plan, run);
  if (!run.dryRun && !signal?.aborted) warnings.push(...(await sweepMerged(plan, report, connection)));
  return warnings.length > 0 ? { ...report, warnings: [...(report.warnings ?? []), ...warnings] } : report;
}

async function linesWithPullRequests({ targets }: Plan, connection: ConnectionOptions): Promise<Set<string>> {
  const remotes = connect(connection);
  const found = await pMap(targets, remotes.findPullRequest, { concurrency: IO_CONCURRENCY }).catch(async (error) => {
    throw await safeError(remotes, error);
  });
  const live = targets.filter((_, i) => found[i] && found[i].state !== "closed");
  return new Set(live.map(({ repository, branch }) => lineKey(repository, branch)));
}

/** Gives warnings and never throws, since a branch that is left over must not hide the report. */
async function sweepMerged(plan: Plan, report: Report, connection: ConnectionOptions): Promise<string[]> {
  if (!report.targets.some(({ status }) => status === "merged")) return [];
  try {
    const merged = (await taskStatus(plan, connection)).filter(({ status }) => status === "merged");
    const results = await applySweep(planSweep(merged), connection);
    return results.flatMap((result) =>
      result.status === "kept" ? `${result.workBranch} is kept. ${result.reason}` : [],
    );
  } catch (error) {
    return [`Merged work branches could not be swept: ${(error as Error).message}`];
  }
}
