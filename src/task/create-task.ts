import { asJson, parse } from "../input/parse.ts";
import { withConfidentiality } from "./confidential.ts";
import { resolve } from "./resolve.ts";
import { taskInputSchema } from "./schemas.ts";
import { readSettings } from "./settings.ts";
import type { RepositorySettings, Task, TaskInput } from "./types.ts";

/**
 * Checks the input and fills in its targets now, so that a person can see and narrow them, and no later change of
 * settings widens the task. Whether a branch exists is for the run to find out.
 */
export function createTask(input: TaskInput, repositories: readonly RepositorySettings[]): Task {
  const find = readSettings(repositories);
  const parsed = parse(taskInputSchema, input, "invalid-task", "task");
  const { repository: _, source: __, ...task } = parsed;
  const places = resolve(parsed, find);
  return asJson({ formatVersion: 1, ...withConfidentiality(task, places), ...places });
}
