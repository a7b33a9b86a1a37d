import { parse, refuseOtherFormats } from "../input/parse.ts";
import { withConfidentiality } from "./confidential.ts";
import { taskSchema } from "./schemas.ts";
import type { Task } from "./types.ts";

/** Reads a task that was stored. */
export function parseTask(value: unknown): Task {
  refuseOtherFormats(value, "task");
  const task = parse(taskSchema, value, "invalid-task", "task");
  return withConfidentiality(task, task);
}
