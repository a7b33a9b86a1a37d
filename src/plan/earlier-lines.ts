import { hasVersion, isOlder, linesLike, sortByVersion } from "../branches/versions.ts";
import { lineKey } from "../task/names.ts";
import { maintainedLines } from "../task/settings.ts";
import type { RepositorySettings, Target } from "../task/types.ts";

/** Each costs a checkout, and old upgrades say little about the next. The source is one of them. */
export const MAX_EARLIER_LINES = 4;

/** The lines from whose differences an agent can learn how this repository upgrades. Oldest first, the source last. */
export function earlierLines(target: Target, settings: RepositorySettings, created: ReadonlySet<string>): string[] {
  const { repository, branch, createFrom } = target;
  if (!createFrom) return [];
  const existing = linesLike(
    branch,
    maintainedLines(settings).filter((line) => !created.has(lineKey(repository, line))),
  );
  const numbered = sortByVersion(existing.filter(hasVersion));
  // Code names have no order but that of the settings.
  const earlier =
    numbered.length > 0 ? numbered.filter((line) => !hasVersion(branch) || isOlder(line, branch)) : existing;
  return [...earlier.filter((line) => line !== createFrom), createFrom].slice(-MAX_EARLIER_LINES);
}
