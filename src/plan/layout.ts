// Remotes keep these names for ever, and a repeat finds its earlier work by them. Nothing here may change.
import * as z from "zod";
import { workBranchName } from "../branches/work-branch.ts";
import { optional } from "../input/fields.ts";
import { parse } from "../input/parse.ts";
import { branchName, isCommitId, repositoryId, taskId, workBranchTemplate } from "../task/names.ts";
import type { Reference, RepositorySettings, Target } from "../task/types.ts";
import { digest } from "../text/digest.ts";

export interface TargetLayout {
  /** One path segment. */
  directory: string;
  workBranch: string;
}

const DIGEST_LENGTH = 12;

const namesSchema = z.object({ taskId, target: z.object({ repository: repositoryId, branch: branchName }) });
const settingsSchema = z.object({ workBranch: optional(workBranchTemplate) });

/** A target's folder and work branch. They never depend on the task's other targets. */
export function targetLayout(
  taskId: string,
  target: Pick<Target, "repository" | "branch">,
  settings: Pick<RepositorySettings, "workBranch"> = {},
): TargetLayout {
  const names = parse(namesSchema, { taskId, target }, "invalid-task", "target");
  const { workBranch: template } = parse(settingsSchema, settings, "invalid-settings", "settings");
  const { repository, branch } = names.target;
  return { directory: folder(repository, branch, branch), workBranch: workBranchName(names.taskId, branch, template) };
}

/** No target's folder has an underscore, so a reference's cannot be mistaken for one. */
export function referenceDirectory({ repository, ref }: Reference): string {
  return `ref_${folder(repository, ref, isCommitId(ref) ? ref.slice(0, 8) : ref)}`;
}

/** The slugs are for reading. The digest keeps apart what they merge: owners, case, punctuation and long names. */
function folder(repository: string, ref: string, label: string): string {
  // With a dot this early, Windows would take the folder for con.js to be a device.
  const name = slug(repository.slice(repository.lastIndexOf("/") + 1).replaceAll(".", "-"), 32) || "repository";
  return [name, slug(label, 40), digest(`${repository}:${ref}`, DIGEST_LENGTH)].filter(Boolean).join("-");
}

function slug(text: string, length: number): string {
  const words = text.toLowerCase().match(/[a-z\d.]+/g) ?? [];
  return words.join("-").slice(0, length).replace(/-$/, "");
}
