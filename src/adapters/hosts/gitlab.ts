import * as z from "zod";
import type { GitHost } from "../../ports/git-host.ts";
import type { Api } from "./rest/api.ts";
import type { Described } from "./rest/dialect.ts";
import { draftTitles } from "./rest/draft-title.ts";
import { restHost } from "./rest/host.ts";
import { includesName } from "./rest/names.ts";
import { type HostOptions, siteUrl } from "./rest/options.ts";
import { absent } from "./rest/refusal.ts";

const titles = draftTitles("Draft: ", /^(?:\[draft\]|\(draft\)|draft:)\s*/i);
const STILL_CHECKING = ["unchecked", "checking", "preparing", "approvals_syncing"];

const Project = z.object({ archived: z.boolean().default(false), merge_requests_access_level: z.string().optional() });
const Branch = z.object({ name: z.string(), commit: z.object({ id: z.string() }) });
const User = z.object({ id: z.number(), username: z.string() });
const MergeRequest = z.object({
  iid: z.number(),
  web_url: z.string(),
  state: z.string(),
  title: z.string(),
  description: z.string().nullable(),
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: z.number().nullable(),
  target_project_id: z.number(),
  // Null until GitLab has prepared the diff.
  sha: z.string().nullable(),
  labels: z.array(z.string()),
  reviewers: z.array(User).nullish(),
  detailed_merge_status: z.string().optional(),
});

const read = (api: Api, id: string) => api.get(MergeRequest, `/merge_requests/${Number(id)}`);
const edit = (api: Api, id: string, json: object) =>
  api.write(MergeRequest, "PUT", `/merge_requests/${Number(id)}`, json).then(describe);

/** gitlab.com, or with `baseUrl` your own GitLab. docs/git-hosts.md lists what the token needs. */
export function gitlab(options: HostOptions): Required<GitHost> {
  const site = siteUrl(options.baseUrl ?? "https://gitlab.com");
  const root = `${site}/api/v4`;
  return restHost(options, {
    name: "GitLab",
    siteUrl: site,
    nested: true,
    gitUser: "oauth2",
    apiUrl: (path) => `${root}/projects/${encodeURIComponent(path)}`,
    // A description is limited in bytes, and a UTF-16 unit takes up to three.
    limits: { title: titles.limit(255), body: Math.floor(2 ** 20 / 3) },
    needs: "the api scope and at least the Developer role",

    async repository(api) {
      const { archived, merge_requests_access_level } = await api.get(Project, "");
      if (merge_requests_access_level === "disabled") return { archived, obstacle: "turn on its merge requests" };
      // With read_api and write_repository a token can push, yet open nothing. An OAuth token cannot be asked.
      const Token = z.object({ scopes: z.array(z.string()) });
      const { scopes = [] } = (await api.get(Token, `${root}/personal_access_tokens/self`).catch(() => {})) ?? {};
      const readsOnly = scopes.includes("read_api") && !scopes.includes("api");
      return { archived, obstacle: readsOnly ? "the token needs the api scope" : undefined };
    },
    branches: (api) => api.list(Branch, "/repository/branches", { per_page: 100 }),
    async tip(api, branch) {
      return (await api.get(Branch, `/repository/branches/${encodeURIComponent(branch)}`).catch(absent))?.commit.id;
    },

    async *search(api, head, base) {
      const query = { source_branch: head, target_branch: base, state: "all", order_by: "created_at", sort: "desc" };
      for await (const request of api.list(MergeRequest, "/merge_requests", { ...query, per_page: 100 })) {
        if (request.source_project_id === request.target_project_id) yield describe(request);
      }
    },
    get: (api, id) => read(api, id).then(describe),
    async create(api, { head, base, title, body, draft }) {
      const json = { source_branch: head, target_branch: base, title: titles.write(title, draft), description: body };
      return describe(await api.write(MergeRequest, "POST", "/merge_requests", json));
    },
    async update(api, id, { title, body }) {
      // Someone may have marked it ready, or a draft, since the caller read it.
      const { draft } = describe(await read(api, id));
      return edit(api, id, { title: titles.write(title, draft), description: body });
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

function describe(request: z.infer<typeof MergeRequest>): Described {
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
