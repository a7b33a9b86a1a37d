import * as z from "zod";
import type { GitHost } from "../../ports/git-host.ts";
import { refPath } from "./rest/api.ts";
import type { Described } from "./rest/dialect.ts";
import { restHost } from "./rest/host.ts";
import { includesName, logins, names, reviewRequest } from "./rest/names.ts";
import { type HostOptions, siteUrl } from "./rest/options.ts";
import { pacer } from "./rest/pace.ts";
import { absent, refusalIn } from "./rest/refusal.ts";

const Repository = z.object({ archived: z.boolean(), owner: z.object({ login: z.string() }) });
// `repo` is null once a fork is deleted.
const Side = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullable() });
const Pull = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.string(),
  merged_at: z.string().nullable(),
  draft: z.boolean().default(false),
  title: z.string(),
  body: z.string().nullable(),
  head: Side,
  base: Side,
  labels: names,
  requested_reviewers: logins,
});

/** github.com, or with `baseUrl` GitHub Enterprise. docs/git-hosts.md lists what the token needs. */
export function github(options: HostOptions): Required<GitHost> {
  const urls = addresses(siteUrl(options.baseUrl ?? "https://github.com"));
  return restHost(options, {
    name: "GitHub",
    siteUrl: urls.site,
    nested: false,
    gitUser: "x-access-token",
    apiUrl: (path) => `${urls.api}/repos/${path}`,
    // GitHub refuses a request without a user agent, and some runtimes send none.
    headers: { accept: "application/vnd.github+json", "user-agent": "everyline" },
    limits: { title: 256, body: 65_536 },
    needs: "write access to Contents and Pull requests, or as a classic token the repo scope",
    // GitHub allows 80 writes a minute, and asks for a second between them when there are many.
    pace: pacer({ burst: 20, interval: 1000 }),

    repository: (api) => api.get(Repository, ""),
    branches: (api) => api.list(z.object({ name: z.string() }), "/branches", { per_page: 100 }),
    async tip(api, branch) {
      const Ref = z.object({ object: z.object({ sha: z.string() }) });
      return (await api.get(Ref, `/git/ref/heads/${refPath(branch)}`).catch(absent))?.object.sha;
    },

    async *search(api, head, base) {
      // The filter takes the present owner, which the id does not name once a repository has been transferred.
      const { owner } = await api.get(Repository, "");
      const query = { head: `${owner.login}:${head}`, base, state: "all", sort: "created", direction: "desc" };
      for await (const pull of api.list(Pull, "/pulls", { ...query, per_page: 100 })) {
        if (pull.head.repo?.id === pull.base.repo?.id) yield describe(pull);
      }
    },
    get: (api, id) => api.get(Pull, `/pulls/${Number(id)}`).then(describe),
    async create(api, { head, base, title, body, draft = false }) {
      const send = (draft: boolean) => api.write(Pull, "POST", "/pulls", { head, base, title, body, draft });
      const pull = await send(draft).catch((error) => {
        // Not every plan has drafts.
        if (draft && /draft pull requests are not supported/i.test(refusalIn(error)?.message ?? "")) return send(false);
        throw error;
      });
      return describe(pull);
    },
    update: (api, id, text) => api.write(Pull, "PATCH", `/pulls/${Number(id)}`, text).then(describe),
    async addLabel(api, id, label) {
      return includesName(await api.write(names, "POST", `/issues/${id}/labels`, { labels: [label] }), label);
    },
    async addReviewer(api, id, reviewer) {
      const { name, request } = reviewRequest(reviewer);
      const pull = await api.write(Pull, "POST", `/pulls/${id}/requested_reviewers`, request);
      // A team's request may be handed to one of its members at once.
      return "team_reviewers" in request || includesName(pull.requested_reviewers, name);
    },
    merge: (api, id, { headCommit, method }) =>
      api.write(z.object({ merged: z.literal(true) }), "PUT", `/pulls/${Number(id)}/merge`, {
        sha: headCommit,
        merge_method: method,
      }),
    lagsOnMerge: ({ message }) => /(base|head) branch was modified/i.test(message),
  });
}

/** GitHub's own sites have the API on a subdomain. Enterprise Server has it under a path. */
function addresses(site: string) {
  const cloud = /^(?:api\.|www\.)?(github\.com|[^.]+\.ghe\.com)$/.exec(new URL(site).host)?.[1];
  return cloud ? { site: `https://${cloud}`, api: `https://api.${cloud}` } : { site, api: `${site}/api/v3` };
}

function describe(pull: z.infer<typeof Pull>): Described {
  return {
    id: String(pull.number),
    url: pull.html_url,
    state: pull.merged_at ? "merged" : pull.state === "open" ? "open" : "closed",
    head: pull.head.ref,
    base: pull.base.ref,
    headCommit: pull.head.sha,
    title: pull.title,
    body: pull.body ?? "",
    draft: pull.draft,
    labels: pull.labels,
    reviewers: pull.requested_reviewers,
  };
}
