import { isBlank } from "../input/fields.ts";
import { refusal } from "../input/parse.ts";
import { markOf } from "../text/digest.ts";
import { createTask } from "./create-task.ts";
import { LIMITS } from "./limits.ts";
import { parseTask } from "./parse-task.ts";
import type { RepositorySettings, Task, TaskChanges, TaskInput } from "./types.ts";

/** A new task with the same id, in which each given field replaces the old. Its targets change only where given. */
export function updateTask(task: Task, changes: TaskChanges, repositories: readonly RepositorySettings[]): Task {
  const old = parseTask(task);
  if (typeof changes !== "object" || changes === null) refuse([], "the changes must be an object");
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  const { formatVersion: _, supersedes: __, ...input } = { ...old, ...given } as TaskInput & Partial<Task>;

  const current = [...new Set(old.targets.map(({ repository }) => repository))];
  const named = isBlank(input.repository) ? undefined : input.repository;
  const keepsTargets = isBlank(changes.targets);
  const updated = createTask(
    {
      ...input,
      repository: named ?? (current.length === 1 ? current[0] : undefined),
      // Blank targets would mean today's default, which may be wider than what was approved.
      targets: keepsTargets ? old.targets : input.targets,
    },
    repositories,
  );

  if (updated.id !== old.id) refuse(["id"], "cannot change, since work branches are named for it: create a new task");
  if (named && keepsTargets && !current.some((id) => id.toLowerCase() === named.trim().toLowerCase())) {
    refuse(["repository"], "does not move the task by itself: give its new targets too");
  }
  const replaced = new Set([...(old.supersedes ?? []), markOf(old.spec)]);
  replaced.delete(markOf(updated.spec));
  return replaced.size > 0 ? { ...updated, supersedes: [...replaced].slice(-LIMITS.entries) } : updated;
}

function refuse(path: string[], message: string): never {
  throw refusal("invalid-task", "task", [{ path, message }]);
}
