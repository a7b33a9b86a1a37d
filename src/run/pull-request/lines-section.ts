import type { Plan, PlanTarget } from "../../plan/types.ts";
import type { PullRequest } from "../../ports/git-host.ts";
import { code, prose, table } from "../../text/inert.ts";
import { head } from "../../text/plain.ts";
import type { Outcome, Outcomes } from "../outcome.ts";
import { fit } from "./fit.ts";

/** Only the same repository's: its readers may have no right to know of another. */
export function siblingsOf(plan: Plan, target: PlanTarget): PlanTarget[] {
  return plan.targets.filter(({ repository, branch }) => repository === target.repository && branch !== target.branch);
}

/** The table of the task's other lines, at most `limit` long. */
export function linesSection(plan: Plan, target: PlanTarget, outcomes: Outcomes, limit: number): string {
  const siblings = siblingsOf(plan, target);
  if (siblings.length === 0) return "";
  return fit(limit, (room) => {
    // Reasons shrink to nothing before the first row is dropped.
    const shown = siblings.slice(0, room);
    const reasonLength = plan.task.confidential ? 0 : Math.min(400, room - siblings.length);
    const rows = shown.map(({ branch, directory }) => [code(branch), ...cells(outcomes.get(directory), reasonLength)]);
    const more = siblings.length - shown.length;
    return ["### Other lines", rows.length && table(["Line", "Outcome", "Note"], rows), more && `${more} not shown.`]
      .filter(Boolean)
      .join("\n\n");
  });
}

function cells(outcome: Outcome | undefined, reasonLength: number): [string, string] {
  switch (outcome?.status) {
    case undefined:
      return ["in progress", ""];
    case "opened":
      return [link(outcome.pullRequest), outcome.proven ? "proven" : "unproven"];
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
  const text = `pull request${/^\d+$/.test(id) ? ` ${id}` : ""}${state === "open" ? "" : `, ${state}`}`;
  return `[${text}](${url.replace(/[\s()<>\\]/g, (c) => `%${c.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
}
