// The signatures of functions that are not built yet, so that the command can be written against them.
import { EverylineError } from "../errors.ts";
import type { ConnectionOptions } from "../pipeline/options.ts";
import type { Report } from "../records/report.ts";
import type { RepositorySettings, Task } from "../task/types.ts";
import type { CiEvent, EventJob, EventOptions, JobOptions, WebhookOptions } from "./events/types.ts";
import type { MissingFixes, MissingInput } from "./missing/types.ts";
import type { PullRequestTaskOptions } from "./task-from-pull-request.ts";

type Settings = readonly RepositorySettings[];

function notBuilt(): never {
  throw new EverylineError("unsupported-capability", "This function is not built yet.");
}

export const findMissing: (
  input: MissingInput,
  repositories: Settings,
  options: ConnectionOptions,
) => Promise<MissingFixes> = notBuilt;
export const renderMissing: (missing: MissingFixes, options?: { format?: "text" | "markdown" }) => string = notBuilt;
export const readWebhook: (request: Request, options: WebhookOptions) => Promise<EventJob | undefined> = notBuilt;
export const readCiEvent: (event: CiEvent, options: EventOptions) => Promise<EventJob | undefined> = notBuilt;
/** One task for each original that the job is about. None where there is nothing to do. */
export const tasksForJob: (job: EventJob, repositories: Settings, options: PullRequestTaskOptions) => Promise<Task[]> =
  notBuilt;
/** Runs each of those tasks. */
export const runJob: (job: EventJob, repositories: Settings, options: JobOptions) => Promise<Report[]> = notBuilt;
