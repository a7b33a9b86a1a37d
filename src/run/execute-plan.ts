import { parsePlan } from "../plan/parse-plan.ts";
import type { Plan } from "../plan/types.ts";
import type { GitWorkspace } from "../ports/git-engine.ts";
import { attempt } from "./attempt.ts";
import { conclude, proveUntouched } from "./conclude.ts";
import { safeError } from "./connection.ts";
import { createRun } from "./context.ts";
import type { RunOptions } from "./options.ts";
import { errorOf, type Outcomes, outrunIn } from "./outcome.ts";
import { refresh } from "./refresh.ts";
import type { Report } from "./report.ts";
import { addCosts } from "./session.ts";
import { closeWorkspaces, openWorkspace } from "./workspaces.ts";

/** How often a run looks at the remote again for targets whose push lost a race. */
const MAX_ATTEMPTS = 3;

/**
 * Carries out a plan, and is safe to repeat on any machine. It throws an `EverylineError` for what stops the whole run
 * before the agent starts. From then on, each target's failure is a value in the report.
 */
export async function executePlan(plan: Plan, options: RunOptions): Promise<Report> {
  const run = createRun(parsePlan(plan), options);
  const outcomes: Outcomes = new Map();
  const workspaces: GitWorkspace[] = [];
  let cost: Report["cost"];
  try {
    do {
      const workspace = await openWorkspace(run, run.plan.task.id);
      workspaces.push(workspace);
      cost = addCosts(cost, await attempt(run, workspace, outcomes));
    } while (outrunIn(outcomes).length > 0 && workspaces.length < MAX_ATTEMPTS);
  } catch (thrown) {
    const error = await safeError(run, thrown);
    if (outcomes.size === 0) throw error;
    // A second look that fails must not hide the first one's pull requests.
    for (const outcome of outrunIn(outcomes)) outcome.error = errorOf(error.code, error);
  } finally {
    await closeWorkspaces(workspaces, outcomes);
  }

  proveUntouched(run.plan, outcomes);
  if (!run.signal.aborted) await refresh(run, outcomes);
  return conclude(run, outcomes, cost);
}
