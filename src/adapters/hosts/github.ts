import * as z from "zod";
import type { GitHost } from "../../ports/git-host.ts";
import { refPath } from "./rest/api.ts";
import { restHost } from "./rest/host.ts";
import { httpErrorIn, ignoreNotFound } from "./rest/http-error.ts";
import { type HostOptions, readSiteUrl } from "./rest/options.ts";
import { pacer } from "./rest/pace.ts";
import {
  addLabel,
  describePull,
  includesName,
  isFromFork,
  Pull,
  readFacts,
  readPull,
  reviewRequest,
} from "./rest/pull.ts";

/** github.com, or with `baseUrl` GitHub Enterprise. docs/git-hosts.md lists what the token needs. */
export function github(
  options: HostOptions,
): GitHost & Required<Pick<GitHost, "limits" | "checkAccess" | "listBranches" | "mergePullRequest">> {
  const urls = addresses(readSiteUrl(options, "https://github.com"));
  return restHost(options, {
    name: "GitHub",
    siteUrl: urls.site,
    nested: false,
    gitUser: "x-access-token",
    apiUrl: (path) => `${urls.api}/repos/${path}`,
    // GitHub refuses a request without a user agent, and some runtimes send none.
    headers: { accept: "application/vnd.github+json", "user-agent": "everyline" },
    page: { parameter: "per_page", size: 100 },
    limits: { title: 256, body: 65_536 },
    needs: "write access to Contents and Pull requests, or as a classic token the repo scope",
    // GitHub allows 80 writes a minute, and asks for a second between them when there are many.
    pace: pacer({ burst: 20, interval: 1000 }),

    repository: readFacts,
    branchesPath: "/branches",
    async tip(api, branch) {
      const Ref = z.object({ object: z.object({ sha: z.string() }) });
      return (await api.get(Ref, `/git/ref/heads/${refPath(branch)}`).catch(ignoreNotFound))?.object.sha;
    },

    async *search(api, head, base) {
      async function* from(owner?: string) {
        const query = { head: `${owner}:${head}`, base, state: "all", sort: "created", direction: "desc" };
        for await (const pull of api.list(Pull, "/pulls", query)) {
          if (!isFromFork(pull, api.repository)) yield describePull(pull);
        }
      }
      yield* from(api.repository.split("/")[0]);
      // The filter takes the present owner, which the id does not name once a repository has been transferred.
      if (!api.redirected()) return;
      yield* from((await api.get(z.object({ owner: z.object({ login: z.string() }) }), "")).owner.login);
    },
    get: (api, id) => readPull(api, id).then(describePull),
    async create(api, { head, base, title, body, draft = false }) {
      const send = (draft: boolean) => api.write(Pull, "POST", "/pulls", { head, base, title, body, draft });
      const pull = await send(draft).catch((error) => {
        // Not every plan has drafts.
        if (draft && /draft pull requests are not supported/i.test(httpErrorIn(error)?.message ?? ""))
          return send(false);
        throw error;
      });
      return describePull(pull);
    },
    blamesBranch: ({ message }) => /field (base|head)\b|ref must be a branch/.test(message),
    update: (api, id, text) => api.write(Pull, "PATCH", `/pulls/${Number(id)}`, text).then(describePull),
    addLabel,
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
    async lagsOnMerge({ message }, api, id) {
      if (/(base|head) branch was modified|already in progress/i.test(message)) return true;
      // GitHub says this while it is still looking for conflicts, too.
      return /not mergeable/i.test(message) && (await readPull(api, id)).mergeable !== false;
    },
  });
}

/** GitHub's own sites have the API on a subdomain. Enterprise Server has it under a path. */
function addresses(site: string) {
  const cloud = /^(?:api\.|www\.)?(github\.com|[^.]+\.ghe\.com)$/.exec(new URL(site).host)?.[1];
  return cloud ? { site: `https://${cloud}`, api: `https://api.${cloud}` } : { site, api: `${site}/api/v3` };
}
