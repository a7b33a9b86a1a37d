import type { Context } from "../pipeline/context.ts";
import type { Outcome, Outcomes } from "../pipeline/outcome.ts";
import type { Plan } from "../plan/types.ts";
import type { Cost, Report, TargetReport } from "../records/report.ts";
import { lineOf } from "../task/line.ts";
export async function writeReport(
  { secrets, emit, remotes }: Pick<Context, "secrets" | "emit" | "remotes">,
  { task, targets: planned }: Plan,
  outcomes: Outcomes,
  cost?: Cost,
): Promise<Report> {
  const targets = planned.map((target): TargetReport => {
    const { unaffected, staleEvidence, lostRace, ...outcome } = outcomes.get(target.directory) as Outcome;
    const warnings = [...(outcome.warnings ?? []), ...remotes.warnings(target.repository)];
    return { ...lineOf(target), ...outcome, gates: outcome.gates ?? [], warnings };
  });
  for (const report of targets) emit({ type: "target-finished", ...lineOf(report), report });
  const title = await secrets.mask(task.title);
  return { formatVersion: 1, task: { id: task.id, title }, targets, ...(cost && { cost }) };
}
