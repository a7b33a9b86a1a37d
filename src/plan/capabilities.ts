import type { PlanTarget } from "./types.ts";

/** What this version of the library can run. A runner reports these to whoever calls `admitRun`. */
export const capabilities: readonly string[] = ["multi-target", "new-line", "evidence", "pull-request-options"];

export function requiredBy(targets: readonly PlanTarget[]): string[] {
  return [
    ...(targets.length > 1 ? ["multi-target"] : []),
    ...(targets.some((target) => target.createFrom) ? ["new-line"] : []),
    ...(targets.some(({ checks, policy }) => checks.results || policy.requireProof === "independent")
      ? ["evidence"]
      : []),
    ...(targets.some(({ pullRequest: asked }) => asked?.assignees || asked?.milestone || asked?.autoMerge !== undefined)
      ? ["pull-request-options"]
      : []),
  ];
}
