// Gitea's API follows GitHub's in these. Only what identifies a pull request is required of either.
import * as z from "zod";
import type { Api } from "./api.ts";
import type { HostPullRequest, RepositoryFacts } from "./dialect.ts";

// Gitea writes null for an empty list, and for a team among reviewers.
const names = z
  .array(z.object({ name: z.string() }))
  .nullish()
  .transform((list) => (list ?? []).map(({ name }) => name));

const logins = z
  .array(z.object({ login: z.string() }).nullable())
  .nullish()
  .transform((list) => (list ?? []).flatMap((user) => (user ? [user.login] : [])));

const Side = z.object({
  ref: z.string(),
  label: z.string().nullish(),
  sha: z.string().default(""),
  repo_id: z.number().optional(),
  // Null once a fork is deleted.
  repo: z.object({ id: z.number().optional(), full_name: z.string().optional() }).nullish(),
});

export const Pull = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.string(),
  merged: z.boolean().optional(),
  merged_at: z.string().nullish(),
  mergeable: z.boolean().nullish(),
  draft: z.boolean().optional(),
  title: z.string(),
  body: z.string().nullish(),
  head: Side,
  base: Side,
  labels: names,
  requested_reviewers: logins,
});
export type Pull = z.infer<typeof Pull>;

const Repository = z.object({
  archived: z.boolean().optional(),
  mirror: z.boolean().optional(),
  has_pull_requests: z.boolean().optional(),
  permissions: z.object({ pull: z.boolean(), push: z.boolean() }).partial().optional(),
});

export async function readFacts(api: Api): Promise<RepositoryFacts> {
  const { archived, mirror, has_pull_requests, permissions } = await api.get(Repository, "");
  if (mirror) return { archived, obstacle: "it is a mirror, so use the repository that it follows" };
  if (has_pull_requests === false) return { archived, obstacle: "turn on its pull requests" };
  // For an app's token GitHub shows every permission as false, even `pull`, so that case tells nothing.
  const readsOnly = permissions?.push === false && permissions.pull !== false;
  return { archived, obstacle: readsOnly ? "give the token's account write access to it" : undefined };
}

export const readPull = (api: Api, id: string) => api.get(Pull, `/pulls/${Number(id)}`);

export async function addLabel(api: Api, id: string, label: string): Promise<boolean> {
  return includesName(await api.write(names, "POST", `/issues/${id}/labels`, { labels: [label] }), label);
}

export function describePull(pull: Pull): HostPullRequest {
  return {
    id: String(pull.number),
    url: pull.html_url,
    state: pull.merged || pull.merged_at ? "merged" : pull.state === "open" ? "open" : "closed",
    head: pull.head.ref,
    base: pull.base.ref,
    headCommit: pull.head.sha,
    title: pull.title,
    body: pull.body ?? "",
    draft: pull.draft ?? false,
    labels: pull.labels,
    reviewers: pull.requested_reviewers,
  };
}

export function isFromFork({ head, base }: Pull, repository: string): boolean {
  const [from, into] = [head, base].map((side) => side.repo_id ?? side.repo?.id);
  if (from !== undefined && into !== undefined) return from !== into;
  const name = head.repo?.full_name;
  return name ? !includesName([base.repo?.full_name ?? repository], name) : head.repo === null;
}

/** A reviewer written `acme/security` is a team. */
export function reviewRequest(reviewer: string) {
  const name = reviewer.slice(reviewer.indexOf("/") + 1);
  return { name, request: name === reviewer ? { reviewers: [name] } : { team_reviewers: [name] } };
}

export function includesName(list: readonly string[], name: string): boolean {
  return list.some((other) => other.toLowerCase() === name.toLowerCase());
}
