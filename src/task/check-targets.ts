import { type ErrorCode, EverylineError, type Issue } from "../errors.ts";
import { fields } from "../input/fields.ts";
import { asJson, parse } from "../input/parse.ts";
import { resolve } from "./resolve.ts";
import { targetInputs } from "./schemas.ts";
import { readSettings } from "./settings.ts";
import type { RepositorySettings, Target, TargetInput } from "./types.ts";

export type TargetsCheck =
  { ok: true; targets: Target[] } | { ok: false; code: ErrorCode; reason: string; issues: Issue[] };

/** What `createTask` would make of these targets, for a form that has no task yet. Only bad settings throw. */
export function checkTargets(
  targets: readonly TargetInput[],
  repositories: readonly RepositorySettings[],
): TargetsCheck {
  const schema = fields({ targets: targetInputs });
  const find = readSettings(repositories);
  try {
    return { ok: true, targets: asJson(resolve(parse(schema, { targets }, "invalid-task", "task"), find).targets) };
  } catch (error) {
    if (!(error instanceof EverylineError)) throw error;
    return { ok: false, code: error.code, reason: error.message, issues: error.issues };
  }
}
