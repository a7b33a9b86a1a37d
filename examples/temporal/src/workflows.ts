import { ActivityCancellationType, ApplicationFailure, proxyActivities } from "@temporalio/workflow";
import type { Plan, Report } from "everyline";
import type { Activities } from "./activities.ts";

const { admit } = proxyActivities<Activities>({ startToCloseTimeout: "30 seconds", retry: { maximumAttempts: 5 } });

export async function runPlan(plan: Plan): Promise<Report> {
  const admission = await admit({ requires: plan.requires });
  if (!admission.admitted) throw ApplicationFailure.nonRetryable(admission.reason, "not-admitted");

  const { execute } = proxyActivities<Activities>({
    taskQueue: admission.taskQueue,
    // In case every runner that could do it goes away after the admission.
    scheduleToCloseTimeout: "24 hours",
    // How soon a dead worker's run moves to another. Too short only costs work: two attempts at once are safe.
    heartbeatTimeout: "20 seconds",
    retry: { maximumAttempts: 4, initialInterval: "5 seconds", backoffCoefficient: 4 },
    // A cancelled workflow ends only when the agent has.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
  return execute(plan);
}
