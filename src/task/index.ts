export { checkTargets, type TargetsCheck } from "./check-targets.ts";
export { createTask } from "./create-task.ts";
export { dedupeTargets } from "./dedupe-targets.ts";
export { taskInputSchema, taskSchema } from "./schemas.ts";
export { repositorySettingsSchema } from "./settings.ts";
export { type LabelledTargets, targetsFromLabels } from "./targets-from-labels.ts";
export type * from "./types.ts";
export { updateTask } from "./update-task.ts";
