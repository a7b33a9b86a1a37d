import * as z from "zod";
import { taskStatus } from "../../maintenance/status.ts";
import { applySweep, planSweep } from "../../maintenance/sweep.ts";
import { backportFields, checkOptions } from "../../pipeline/read-options.ts";
import { planRun } from "../../plan/plan-run.ts";
import type { Report } from "../../records/report.ts";
import { executePlan } from "../../run/execute-plan.ts";
import type { RepositorySettings, Task } from "../../task/types.ts";
import { tasksForJob } from "./tasks-for-job.ts";
import type { EventJob, JobOptions } from "./types.ts";

/**
 * Carries out a job, and gives a report for each of its tasks. It is safe to repeat. If one task's run throws, the
 * others still run, and then that error is thrown.
 */
export async function runJob(
  job: EventJob,
  repositories: readonly RepositorySettings[],
  options: JobOptions,
): Promise<Report[]> {
  checkOptions({ ...backportFields, onWarning: z.function().optional() }, options);
  const { onWarning, ...run } = options;
  const { host, git, signal } = run;
  const connection = { host, git, signal };

  // An update is a repeat: that is what mends an open backport.
  async function carryOut(task: Task): Promise<Report> {
    const plan = planRun(task, repositories);
    const report = await executePlan(plan, run);
    if (!run.dryRun && report.targets.some(({ status }) => status === "merged")) {
      await applySweep(planSweep(await taskStatus(plan, connection)), connection);
    }
    return report;
  }

  const reports: Report[] = [];
  const errors: unknown[] = [];
  for (const task of await tasksForJob(job, repositories, { ...connection, onWarning })) {
    try {
      reports.push(await carryOut(task));
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
  return reports;
}
