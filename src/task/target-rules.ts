// What holds for the targets of any task or plan, whatever the settings.
import type { Issue } from "../errors.ts";
import { lineKey } from "./names.ts";
import type { Target } from "./types.ts";

export function repeatedTargets(targets: readonly Target[]): Issue[] {
  const seen = new Set<string>();
  return targets.flatMap(({ repository, branch }, i) => {
    const key = lineKey(repository, branch);
    if (seen.has(key)) return { path: ["targets", i], message: `${branch} of ${repository} is listed twice` };
    seen.add(key);
    return [];
  });
}

/** The keys of the lines that do not exist until the task runs. */
export function createdLines(targets: readonly Target[]): Set<string> {
  return new Set(
    targets.flatMap(({ repository, branch, createFrom }) => (createFrom ? lineKey(repository, branch) : [])),
  );
}

/** A line started from another new one would not have that one's upgrade, which only a person merges. */
export function unusableSources(targets: readonly Target[]): Issue[] {
  const created = createdLines(targets);
  return targets.flatMap(({ repository, branch, createFrom }, i) => {
    if (!createFrom || !created.has(lineKey(repository, createFrom))) return [];
    const message =
      createFrom === branch
        ? `${branch} cannot start from itself`
        : `${branch} cannot start from ${createFrom}, which this task also creates: start it in a later task`;
    return { path: ["targets", i, "createFrom"], message };
  });
}
