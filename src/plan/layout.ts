// Remotes keep these names for ever, and a repeat finds its earlier work by them. Nothing here may change.
import * as z from "zod";
import { parse } from "../input/parse.ts";
import { branchName, isCommitId, repositoryId, taskId } from "../task/names.ts";
import type { Reference, Target } from "../task/types.ts";
import { digest } from "../text/digest.ts";

export interface TargetLayout {
  /** One path segment. */
  directory: string;
  workBranch: string;
}

const DIGEST_LENGTH = 12;
/** GitHub's limit on a full ref, in bytes. Names are ASCII. */
const MAX_REF_LENGTH = 255;

const namesSchema = z.object({ taskId, target: z.object({ repository: repositoryId, branch: branchName }) });

/** A target's folder and work branch. They never depend on the task's other targets. */
export function targetLayout(taskId: string, target: Pick<Target, "repository" | "branch">): TargetLayout {
  const names = parse(namesSchema, { taskId, target }, "invalid-task", "target");
  const { repository, branch } = names.target;
  return { directory: folder(repository, branch, branch), workBranch: workBranch(names.taskId, branch) };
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

function workBranch(id: string, base: string): string {
  const room = MAX_REF_LENGTH - `refs/heads/everyline//${base}`.length;
  // No id has a "+", so a shortened id is never another task's whole one.
  const part = id.length <= room ? id : `${id.slice(0, room - DIGEST_LENGTH - 1)}+${digest(id, DIGEST_LENGTH)}`;
  // Targets of one repository share a remote: without the base, each push would replace the last.
  return `everyline/${part}/${base}`;
}
