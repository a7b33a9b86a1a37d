export { type AffectedLine, type AffectedOptions, checkAffected } from "./check-affected.ts";
export type * from "./events/types.ts";
export type * from "./missing/types.ts";
export { findMissing, readCiEvent, readWebhook, renderMissing, runJob, tasksForJob } from "./signatures.ts";
export { type PullRequestInput, type PullRequestTaskOptions, taskFromPullRequest } from "./task-from-pull-request.ts";
