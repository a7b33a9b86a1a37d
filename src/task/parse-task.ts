import { parse, refuseOtherFormats } from "../input/parse.ts";
import { taskSchema } from "./schemas.ts";
import type { Task } from "./types.ts";

/** Reads a task that was stored. */
export function parseTask(value: unknown): Task {
  refuseOtherFormats(value, "task");
  return parse(taskSchema, value, "invalid-task", "task");
}
