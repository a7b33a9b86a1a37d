import * as z from "zod";
import type { Issue } from "../errors.ts";
import { fields } from "../input/fields.ts";
import { asJson, parse, refuseIfAny } from "../input/parse.ts";
import { lineKey } from "./names.ts";
import { targetInput } from "./schemas.ts";
import type { Target, TargetInput } from "./types.ts";

/** Merges repeats of a repository and branch into the first, and throws `duplicate-target` for two that disagree. */
export function dedupeTargets(targets: readonly Target[]): Target[];
export function dedupeTargets(targets: readonly TargetInput[]): TargetInput[];
export function dedupeTargets(targets: readonly TargetInput[]): TargetInput[] {
  const schema = fields({ targets: z.array(targetInput, "must be a list") });
  const merged = new Map<string, TargetInput>();
  const issues: Issue[] = [];
  for (const [i, target] of asJson(parse(schema, { targets }, "invalid-task", "task")).targets.entries()) {
    const key = lineKey(target.repository ?? "", target.branch);
    const first = merged.get(key) ?? target;
    merged.set(key, first);
    const field = disagreement(first, target);
    if (field) {
      const name = [target.branch, target.repository].filter(Boolean).join(" of ");
      issues.push({ path: ["targets", i], message: `${name} is listed twice, with a different ${field}` });
    } else if (target.pullRequest) {
      first.pullRequest = { ...target.pullRequest, ...first.pullRequest };
    }
  }
  refuseIfAny("duplicate-target", "task", issues);
  return [...merged.values()];
}

function disagreement(a: TargetInput, b: TargetInput): string | undefined {
  // Leaving these out says something too: that the branch exists.
  if (a.createFrom !== b.createFrom) return "createFrom";
  if (!a.createFrom && Boolean(a.newLine) !== Boolean(b.newLine)) return "newLine";
  const option = (["draft", "labels", "reviewers", "assignees", "milestone", "autoMerge"] as const).find((name) => {
    const [left, right] = [a.pullRequest?.[name], b.pullRequest?.[name]];
    return left !== undefined && right !== undefined && canonical(left) !== canonical(right);
  });
  return option && `pullRequest.${option}`;
}

function canonical(value: boolean | string | string[]): string {
  return JSON.stringify(Array.isArray(value) ? [...new Set(value)].sort() : value);
}
