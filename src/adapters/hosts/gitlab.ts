import * as z from "zod";
import type { GitHost } from "../../ports/git-host.ts";
import type { Api } from "./rest/api.ts";
import type { HostPullRequest } from "./rest/dialect.ts";
import { draftTitles } from "./rest/draft-title.ts";
import { restHost } from "./rest/host.ts";
import { ignoreNotFound } from "./rest/http-error.ts";
import { type HostOptions, readSiteUrl } from "./rest/options.ts";
import { includesName } from "./rest/pull.ts";

const titles = draftTitles("Draft: ", /^(?:\[draft\]|\(draft\)|draft:)\s*/i);
const STILL_CHECKING = ["unchecked", "checking", "preparing", "approvals_syncing"];

const DEVELOPER = 30;

const Role = z.object({ access_level: z.number() }).nullish();
const Project = z
  .object({
    archived: z.boolean(),
    merge_requests_access_level: z.string(),
    permissions: z.object({ project_access: Role, group_access: Role }),
  })
  .partial();
const Token = z.object({ scopes: z.array(z.string()) });
const Branch = z.object({ commit: z.object({ id: z.string() }) });
const User = z.object({ id: z.number(), username: z.string() });
const MergeRequest = z.object({
  iid: z.number(),
  web_url: z.string(),
  state: z.string(),
  title: z.string(),
  description: z.string().nullish(),
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: z.number().nullish(),
  target_project_id: z.number().optional(),
  project_id: z.number().optional(),
  // Null until GitLab has prepared the diff.
  sha: z.string().nullish(),
  labels: z.array(z.string()).default([]),
  reviewers: z.array(User).nullish(),
  detailed_merge_status: z.string().optional(),
});

const read = (api: Api, id: string) => api.get(MergeRequest, `/merge_requests/${Number(id)}`);
const edit = (api: Api, id: string, json: object) =>
  api.write(MergeRequest, "PUT", `/merge_requests/${Number(id)}`, json).then(describe);

/** gitlab.com, or with `baseUrl` your own GitLab. docs/git-hosts.md lists what the token needs. */
export function gitlab(
  options: HostOptions,
): GitHost & Required<Pick<GitHost, "limits" | "checkAccess" | "listBranches" | "mergePullRequest">> {
  const given = readSiteUrl(options, "https://gitlab.com");
  // gitlab.com has no sub-path, so a path is a group's or a project's.
  const site = /^(www\.)?gitlab\.com$/.test(new URL(given).host) ? "https://gitlab.com" : given;
  const root = `${site}/api/v4`;
  return restHost(options, {
    name: "GitLab",
    siteUrl: site,
    nested: true,
    gitUser: "oauth2",
    apiUrl: (path) => `${root}/projects/${encodeURIComponent(path)}`,
    page: { parameter: "per_page", size: 100 },
    // A description is limited in bytes, and a UTF-16 unit takes up to three.
    limits: { title: titles.limit(255), body: Math.floor(2 ** 20 / 3) },
    needs: "the api scope and at least the Developer role",

    async repository(api) {
      const { archived, merge_requests_access_level, permissions } = await api.get(Project, "");
      if (merge_requests_access_level === "disabled") return { archived, obstacle: "turn on its merge requests" };
      // With read_api and write_repository a token can push, yet open nothing. An OAuth token cannot be asked.
      const token = await api.optional((api) => api.get(Token, `${root}/personal_access_tokens/self`));
      if (token?.scopes.includes("read_api") && !token.scopes.includes("api")) {
        return { archived, obstacle: "the token needs the api scope" };
      }
      const roles = Object.values(permissions ?? {}).flatMap((role) => role?.access_level ?? []);
      return { archived, seemsReadOnly: roles.length > 0 && Math.max(...roles) < DEVELOPER };
    },
    branchesPath: "/repository/branches",
    async tip(api, branch) {
      return (await api.get(Branch, `/repository/branches/${encodeURIComponent(branch)}`).catch(ignoreNotFound))?.commit
        .id;
    },

    async *search(api, head, base) {
      const query = { source_branch: head, target_branch: base, state: "all", order_by: "created_at", sort: "desc" };
      for await (const request of api.list(MergeRequest, "/merge_requests", query)) {
        const { source_project_id: from, target_project_id: into = request.project_id } = request;
        if (from === undefined || from === into) yield describe(request);
      }
    },
    get: (api, id) => read(api, id).then(describe),
    async create(api, { head, base, title, body, draft }) {
      const json = { source_branch: head, target_branch: base, title: titles.write(title, draft), description: body };
      return describe(await api.write(MergeRequest, "POST", "/merge_requests", json));
    },
    blamesBranch: ({ message }) => /branch.*does not exist/i.test(message),
    async update(api, id, { title, body }) {
      // Someone may have marked it ready, or a draft, since the caller read it.
      return edit(api, id, { title: titles.rewrite(await read(api, id), title), description: body });
    },
    async addLabel(api, id, label) {
      // GitLab would split it at the comma and create each part.
      return !label.includes(",") && includesName((await edit(api, id, { add_labels: label })).labels ?? [], label);
    },
    async addReviewer(api, id, username) {
      const users = await api.get(z.array(User), `${root}/users`, { username });
      const user = users.find((found) => includesName([found.username], username));
      if (!user) return false;
      const reviewer_ids = [...((await read(api, id)).reviewers ?? []), user].map((reviewer) => reviewer.id);
      return includesName((await edit(api, id, { reviewer_ids })).reviewers ?? [], username);
    },
    merge: (api, id, { headCommit, method }) =>
      api.write(z.object({ state: z.literal("merged") }), "PUT", `/merge_requests/${Number(id)}/merge`, {
        sha: headCommit,
        squash: method === "squash",
      }),
    async lagsOnMerge({ status }, api, id) {
      if (status === 409) return true;
      if (status !== 405 && status !== 422) return false;
      return STILL_CHECKING.includes((await read(api, id)).detailed_merge_status ?? "");
    },
  });
}

function describe(request: z.infer<typeof MergeRequest>): HostPullRequest {
  const { state } = request;
  return {
    id: String(request.iid),
    url: request.web_url,
    // It is "locked" while a merge is under way.
    state: state === "merged" || state === "closed" ? state : "open",
    head: request.source_branch,
    base: request.target_branch,
    headCommit: request.sha ?? "",
    ...titles.read(request.title),
    body: request.description ?? "",
    labels: request.labels,
    reviewers: (request.reviewers ?? []).map(({ username }) => username),
  };
}
