import type { Target } from "../task/types.ts";

/** What this version of the library can run. A runner reports these to whoever calls `admitRun`. */
export const capabilities: readonly string[] = ["multi-target", "new-line"];

export function requiredBy(targets: readonly Target[]): string[] {
  return [
    ...(targets.length > 1 ? ["multi-target"] : []),
    ...(targets.some((target) => target.createFrom) ? ["new-line"] : []),
  ];
}
