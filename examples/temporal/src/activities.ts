import { ApplicationFailure, Context } from "@temporalio/activity";
import { admitRun, EverylineError, executePlan, type Plan, type Report, type RunOptions } from "everyline";
import { DISPATCH_QUEUE, runnerOf, runQueue } from "./queues.ts";

export type Activities = ReturnType<typeof createActivities>;

export function createActivities(options: RunOptions) {
  return {
    async admit(plan: Pick<Plan, "requires">) {
      const { client } = Context.current();
      const { pollers } = await client.workflowService.describeTaskQueue({
        namespace: client.options.namespace,
        taskQueue: { name: DISPATCH_QUEUE },
      });
      // Temporal lists a worker for some minutes after it has gone, so the one that polled last goes first.
      const runners = pollers
        .toSorted((a, b) => Number(b.lastAccessTime?.seconds) - Number(a.lastAccessTime?.seconds))
        .map(({ identity }) => runnerOf(identity ?? ""));
      const admission = admitRun(plan, runners);
      return admission.admitted ? { admitted: true as const, taskQueue: runQueue(admission.runners[0]) } : admission;
    },

    async execute(plan: Plan): Promise<Report> {
      const context = Context.current();
      const signal = context.cancellationSignal;
      // On a timer, not on events: an agent may think for minutes. Cancellation arrives in a heartbeat's answer.
      const heartbeats = setInterval(() => context.heartbeat(), 2000);
      const report = await executePlan(plan, { ...options, signal })
        .catch((error) => {
          signal.throwIfAborted();
          if (!(error instanceof EverylineError)) throw error;
          throw ApplicationFailure.create({ message: error.message, type: error.code, nonRetryable: !error.retryable });
        })
        .finally(() => clearInterval(heartbeats));
      // Once the agent has started, a cancelled run gives a report, which Temporal would take for success.
      signal.throwIfAborted();

      // A repeat redoes only the unfinished targets. The last attempt returns, so no failure hides the pull requests.
      const again = report.targets.filter((target) => target.status === "failed" && target.error.retryable);
      if (again.length > 0 && context.info.attempt < (context.info.retryPolicy?.maximumAttempts ?? 0)) {
        throw ApplicationFailure.retryable(`Unfinished: ${again.map(({ branch }) => branch).join(", ")}`, "unfinished");
      }
      return withoutBodies(report);
    },
  };
}

/** Temporal refuses a result over 2 MB, and the bodies are on the git host. */
function withoutBodies(report: Report): Report {
  const targets = report.targets.map((target) =>
    "pullRequest" in target && target.pullRequest
      ? { ...target, pullRequest: { ...target.pullRequest, body: "" } }
      : target,
  );
  return { ...report, targets };
}
