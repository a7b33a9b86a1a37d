import * as z from "zod";
import { EverylineError } from "../errors.ts";
import { refusal } from "../input/parse.ts";
import type { GitHost, PullRequest } from "../ports/git-host.ts";
import { readSettings } from "../task/settings.ts";
import type { RepositorySettings } from "../task/types.ts";
import { requireMethods } from "./host-methods.ts";

const MESSAGE = "must be a pull request's number or URL";

/** A number, as people write it, or a URL. A git host may also have ids of its own, as `localHost` has paths. */
export const pullRequestId = z
  .union([z.string(), z.int()], MESSAGE)
  .transform((id) => String(id).trim().replace(/^[#!]/, ""))
  .refine((id) => /^\w[\w-]{0,63}$|^(?:[\w+-][\w.+-]{0,139}\/){2}\d+$|^[a-z]+:\/\/\S+$/i.test(id), MESSAGE);

/** The settings of the repository that is named, or of the only one. */
export function settingsOf(repository: string | undefined, all: readonly RepositorySettings[]): RepositorySettings {
  const find = readSettings(all);
  const name = repository ?? (all.length === 1 ? all[0]?.id.trim() : undefined);
  const settings = name && find(name);
  if (settings) return settings;
  const message = name ? `${name} has no settings` : "is required";
  throw refusal("invalid-options", "input", [{ path: ["repository"], message }]);
}

/** The pull request with this number or URL, and its repository's settings. */
export async function findPullRequest(
  host: GitHost,
  { repository, id }: { repository?: string; id: string },
  repositories: readonly RepositorySettings[],
): Promise<{ pullRequest: PullRequest; settings: RepositorySettings }> {
  requireMethods(host, ["getPullRequest"], "Reading a pull request");
  const which = id.includes("://") ? { url: id } : { repository: settingsOf(repository, repositories).id, id };
  const pullRequest = await host.getPullRequest(which);
  if (!pullRequest) {
    // A pasted address may hold a token, so it is not repeated.
    const message =
      "url" in which
        ? "is not the URL of a pull request on this git host"
        : `${which.repository} has no pull request ${id}`;
    throw refusal("invalid-task", "pull request", [{ path: ["id"], message }]);
  }
  const settings = settingsOf(pullRequest.repository, repositories);
  if (repository && settingsOf(repository, repositories).id !== settings.id) {
    throw new EverylineError("invalid-task", `That URL is a pull request of ${settings.id}, not of ${repository}.`);
  }
  return { pullRequest, settings };
}
