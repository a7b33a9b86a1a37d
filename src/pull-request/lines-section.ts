import type { Plan, PlanTarget } from "../plan/types.ts";
import type { PullRequest } from "../ports/git-host.ts";
import type { Body } from "../records/body.ts";
import { claimWord, type TargetOutcome } from "../records/report.ts";
import { code, prose, table, tableRow } from "../text/inert.ts";
import { head } from "../text/plain.ts";
import { fit } from "./fit.ts";
import { linkTo, pullRequestName } from "./link.ts";

/** Only the same repository's: its readers may have no right to know of another. */
export function siblingsOf(plan: Plan, target: PlanTarget): PlanTarget[] {
  return plan.targets.filter(({ repository, branch }) => repository === target.repository && branch !== target.branch);
}

/** The table of the task's other lines, at most `limit` long. */
export function linesSection(
  plan: Plan,
  target: PlanTarget,
  outcomes: ReadonlyMap<string, TargetOutcome>,
  { old, limit }: { old?: Body; limit: number },
) {
  const confidential = Boolean(plan.task.confidential || old?.record.confidential);
  // Rows from before the task became confidential may say too much.
  const oldRows =
    confidential === Boolean(old?.record.confidential) ? settledRows(old?.lines ?? "") : new Map<string, string>();
  const planned = new Map(
    siblingsOf(plan, target).map(({ branch, directory }) => [code(branch), outcomes.get(directory)]),
  );
  const lines = [...new Set([...planned.keys(), ...oldRows.keys()])];
  if (lines.length === 0) return "";

  function row(line: string, reasonLength: number): string {
    const outcome = planned.get(line);
    // An outage, or a plan that leaves the line out, says nothing against what an earlier attempt found.
    const learned = outcome && !(outcome.status === "failed" && outcome.error.retryable);
    const [result, note] = cells(outcome, reasonLength);
    const hidden = confidential && outcome?.status !== "opened";
    return (!learned && oldRows.get(line)) || tableRow([line, result, hidden ? "" : note]);
  }
  return fit(limit, (room) => {
    // Reasons shrink to nothing before the first row is dropped.
    const rows = lines.slice(0, room).map((line) => row(line, Math.min(400, room - lines.length)));
    const more = lines.length - rows.length;
    return [
      // A backport's original has the same list, in its comment.
      plan.task.source ? "<details><summary>Other lines</summary>" : "### Other lines",
      rows.length && [table(["Line", "Outcome", "Note"], []), ...rows].join("\n"),
      more && `${more} not shown.`,
      plan.task.source && "</details>",
    ]
      .filter(Boolean)
      .join("\n\n");
  });
}

/** The rows of an earlier table that hold a link or a reason, by their first cell. */
function settledRows(text: string): Map<string, string> {
  return new Map([...text.matchAll(/^\| (`[^`]+`) \| (?:\[|left alone).*/gm)].map(([row, line = ""]) => [line, row]));
}

function cells(outcome: TargetOutcome | undefined, reasonLength: number): [string, string] {
  switch (outcome?.status) {
    case undefined:
    case "ready":
      return ["in progress", ""];
    case "opened":
      return [link(outcome.pullRequest), claimWord(outcome)];
    case "merged":
      return [link(outcome.pullRequest), ""];
    case "unchanged": {
      const reason = reasonLength > 0 ? prose(head(outcome.reason, reasonLength)) : "";
      return [outcome.proven ? "left alone, proven unaffected" : "left alone", reason];
    }
    case "failed": {
      // The message may quote output or the runner's paths, so only the code is published.
      const { pullRequest, error } = outcome;
      if (!pullRequest) return ["failed", code(error.code)];
      return [link(pullRequest), code(error.code)];
    }
  }
}

function link({ id, url, state }: PullRequest): string {
  return linkTo(`${pullRequestName(id)}${state === "open" ? "" : `, ${state}`}`, url);
}
