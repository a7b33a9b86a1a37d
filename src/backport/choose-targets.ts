import { EverylineError } from "../errors.ts";
import type { PullRequest } from "../ports/git-host.ts";
import { LIMITS } from "../task/limits.ts";
import { maintainedLines } from "../task/settings.ts";
import { allLines, readLabel, targetsFromLabels } from "../task/targets-from-labels.ts";
import type { PullRequestOptions, RepositorySettings, TargetInput, TaskInput } from "../task/types.ts";
import { oneLine } from "../text/plain.ts";

/** The lines that a pull request's labels ask for, and a warning for each request that names none. */
export function labelledLines({ labels = [], base }: PullRequest, settings: RepositorySettings) {
  const { targets, unmatched } = targetsFromLabels(labels, settings);
  return {
    lines: targets.map(({ branch }) => branch).filter((line) => line !== base),
    warnings: unmatched.map((label) => `The label "${oneLine(label)}" names no line. ${listLines(settings)}`),
  };
}

export function listLines(settings: RepositorySettings): string {
  return `The lines of ${settings.id} are ${allLines(settings).join(", ")}.`;
}

export function chooseTargets(
  original: PullRequest,
  settings: RepositorySettings,
  given: TaskInput["targets"],
  warn: (warning: string) => void,
): readonly TargetInput[] {
  if (typeof given === "object") return given;
  const { lines, warnings } = given
    ? { lines: maintainedLines(settings).filter((line) => line !== original.base), warnings: [] }
    : labelledLines(original, settings);
  if (lines.length === 0) {
    const cause = given
      ? `${settings.id} has no maintained line`
      : `No label of pull request ${original.id} asks for a line`;
    const next = given ? "Set its maintainedBranches" : "Add such a label";
    const message = `${cause} other than ${original.base}, which it was merged into. ${next}, or name the targets.`;
    const issues = [{ path: ["targets"], message }];
    throw new EverylineError("invalid-task", [message, ...warnings].join("\n"), { issues });
  }
  for (const warning of warnings) warn(warning);
  return lines.map((branch) => ({ branch }));
}

/** The caller's options, with what the `inherit` setting adds from the original. */
export function inheritedOptions(
  original: PullRequest,
  settings: RepositorySettings,
  given: PullRequestOptions | undefined,
): PullRequestOptions | undefined {
  const offered = {
    // With a request among its labels, a backport would be backported in turn.
    labels: original.labels?.filter((label) => !readLabel(label, settings).isRequest),
    reviewers: original.reviewers,
  };
  const inherited = (["labels", "reviewers"] as const).flatMap((field) => {
    if (!settings.inherit?.includes(field) || !offered[field]?.length) return [];
    const all = new Set([...(given?.[field] ?? settings.pullRequest?.[field] ?? []), ...offered[field]]);
    return [[field, [...all].slice(0, LIMITS.entries)]];
  });
  return inherited.length > 0 ? { ...given, ...Object.fromEntries(inherited) } : given;
}
