import type { Plan } from "../plan/types.ts";
import { markOf } from "../text/digest.ts";
import { lineOf, type Run } from "./context.ts";
import type { Outcome, Outcomes } from "./outcome.ts";
import { readBody } from "./pull-request/layout.ts";
import type { Report, TargetReport } from "./report.ts";

/** A check that passes everywhere proves nothing, so an untouched line is proven only by another that it caught. */
export function proveUntouched({ task }: Plan, outcomes: Outcomes): void {
  const caught = (outcome: Outcome) =>
    outcome.gates?.some(({ gate, status }) => gate === "reproduce" && status === "passed") ||
    (outcome.status !== "unchanged" &&
      readBody(outcome.pullRequest?.body ?? "")?.record.reproduced === markOf(task.reproduce ?? ""));
  if (![...outcomes.values()].some(caught)) return;

  const summary = "The reproduce command passes here, and went from failing to passing on another line.";
  for (const outcome of outcomes.values()) {
    if (outcome.status !== "unchanged" || !outcome.unaffected) continue;
    outcome.proven = true;
    outcome.gates = outcome.gates?.map((result) => ({ ...result, status: "passed", summary }));
  }
}

export async function conclude(run: Run, outcomes: Outcomes, cost: Report["cost"]): Promise<Report> {
  const { task } = run.plan;
  const targets = run.plan.targets.map((target): TargetReport => {
    const {
      unaffected,
      staleEvidence,
      outrun,
      gates = [],
      warnings = [],
      ...outcome
    } = outcomes.get(target.directory) as Outcome;
    return { ...lineOf(target), ...outcome, gates, warnings };
  });
  for (const report of targets) run.emit({ type: "target-finished", ...lineOf(report), report });
  return { formatVersion: 1, task: { id: task.id, title: await run.mask(task.title) }, targets, ...(cost && { cost }) };
}
