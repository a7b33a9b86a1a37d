import * as z from "zod";
import type { GitHost } from "../../ports/git-host.ts";
import { type Api, refPath } from "./rest/api.ts";
import type { Described } from "./rest/dialect.ts";
import { draftTitles } from "./rest/draft-title.ts";
import { restHost } from "./rest/host.ts";
import { includesName, logins, names, reviewRequest } from "./rest/names.ts";
import { type HostOptions, siteUrl } from "./rest/options.ts";
import { absent } from "./rest/refusal.ts";

export interface GiteaOptions extends HostOptions {
  /** The site's root. There is no default, so that a forgotten setting cannot send your token to a public site. */
  baseUrl: string;
}

const titles = draftTitles("WIP: ", /^(?:wip:|\[wip\])\s*/i);

const Repository = z.object({
  archived: z.boolean(),
  mirror: z.boolean(),
  has_pull_requests: z.boolean(),
  permissions: z.object({ push: z.boolean() }),
});
const Ref = z.object({ ref: z.string(), object: z.object({ sha: z.string() }) });
// Once a branch is deleted, only `label` still has its name.
const Side = z.object({ label: z.string(), sha: z.string(), repo_id: z.number() });
const Pull = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.enum(["open", "closed"]),
  merged: z.boolean(),
  draft: z.boolean().optional(),
  title: z.string(),
  body: z.string(),
  head: Side,
  base: Side,
  labels: names,
  requested_reviewers: logins,
});

const get = (api: Api, id: string) => api.get(Pull, `/pulls/${Number(id)}`).then(describe);

/** A Gitea site. docs/git-hosts.md lists what the token needs. */
export function gitea(options: GiteaOptions): Required<GitHost> {
  const site = siteUrl(options.baseUrl);
  return restHost(options, {
    name: "Gitea",
    siteUrl: site,
    nested: false,
    gitUser: "oauth2",
    apiUrl: (path) => `${site}/api/v1/repos/${path}`,
    limits: { title: titles.limit(255), body: 1_000_000 },
    needs: "the write:repository scope, from an account with write access",

    async repository(api) {
      const { archived, mirror, has_pull_requests, permissions } = await api.get(Repository, "");
      if (mirror) return { archived, obstacle: "it is a mirror, so use the repository that it follows" };
      if (!has_pull_requests) return { archived, obstacle: "turn on its pull requests" };
      return { archived, obstacle: permissions.push ? undefined : "give the token's account write access to it" };
    },
    branches: (api) => api.list(z.object({ name: z.string() }), "/branches", { limit: 50 }),
    tip: (api, branch) => resolve(api, `heads/${branch}`),

    async *search(api, head, base) {
      // The list cannot be filtered by head, and this endpoint gives the oldest match. It does tell whether to look.
      const oldest = await api
        .get(Pull, `/pulls/${encodeURIComponent(base)}/${encodeURIComponent(head)}`)
        .catch(absent);
      // A missing repository is a 404 too, and must not pass for one without the pull request.
      if (!oldest) return void (await api.get(Repository, ""));
      for await (const pull of api.list(Pull, "/pulls", { state: "all", base_branch: base, limit: 50 })) {
        if (pull.head.repo_id === pull.base.repo_id) yield describe(pull);
      }
    },
    get,
    mergedTip: (api, id) => resolve(api, `pull/${id}/head`),
    create: (api, { head, base, title, body, draft }) =>
      api.write(Pull, "POST", "/pulls", { head, base, title: titles.write(title, draft), body }).then(describe),
    // For a moment after its first push, a repository still counts as empty.
    lagsOnCreate: ({ status }) => status === 404,
    async update(api, id, { title, body }) {
      // Someone may have marked it ready, or a draft, since the caller read it.
      const { draft } = await get(api, id);
      const json = { title: titles.write(title, draft), body };
      return describe(await api.write(Pull, "PATCH", `/pulls/${Number(id)}`, json));
    },
    async addLabel(api, id, label) {
      return includesName(await api.write(names, "POST", `/issues/${id}/labels`, { labels: [label] }), label);
    },
    async addReviewer(api, id, reviewer) {
      await api.write(z.unknown(), "POST", `/pulls/${id}/requested_reviewers`, reviewRequest(reviewer).request);
      return true;
    },
    merge: (api, id, { headCommit, method }) =>
      api.write(z.undefined(), "POST", `/pulls/${Number(id)}/merge`, { Do: method, head_commit_id: headCommit }),
    // Gitea says this of a conflict too.
    lagsOnMerge: ({ message }) => /try again later|merge push out of date/i.test(message),
  });
}

/** Asks git itself, since Gitea's table of branches lags behind a push. The endpoint matches by prefix. */
async function resolve(api: Api, ref: string) {
  const found = await api.get(z.union([z.array(Ref), Ref]), `/git/refs/${refPath(ref)}`).catch(absent);
  return [found ?? []].flat().find((candidate) => candidate.ref === `refs/${ref}`)?.object.sha;
}

function describe(pull: z.infer<typeof Pull>): Described {
  const { title, draft } = titles.read(pull.title);
  return {
    id: String(pull.number),
    url: pull.html_url,
    state: pull.merged ? "merged" : pull.state,
    head: pull.head.label,
    base: pull.base.label,
    headCommit: pull.head.sha,
    title,
    body: pull.body,
    // A site can choose other prefixes.
    draft: pull.draft ?? draft,
    labels: pull.labels,
    reviewers: pull.requested_reviewers,
  };
}
