import * as z from "zod";
import type { GitHost } from "../../ports/git-host.ts";
import { type Api, refPath } from "./rest/api.ts";
import type { HostPullRequest } from "./rest/dialect.ts";
import { draftTitles } from "./rest/draft-title.ts";
import { restHost } from "./rest/host.ts";
import { ignoreNotFound } from "./rest/http-error.ts";
import { type HostOptions, readSiteUrl } from "./rest/options.ts";
import { addLabel, describePull, isFromFork, Pull, readFacts, readPull, reviewRequest } from "./rest/pull.ts";

export interface GiteaOptions extends HostOptions {
  /** The site's root. There is no default, so that a forgotten setting cannot send your token to a public site. */
  baseUrl: string;
}

const titles = draftTitles("WIP: ", /^(?:wip:|\[wip\])\s*/i);

const PAGE = 50;

const Ref = z.object({ ref: z.string(), object: z.object({ sha: z.string() }) });

/** A Gitea site. docs/git-hosts.md lists what the token needs. */
export function gitea(
  options: GiteaOptions,
): GitHost & Required<Pick<GitHost, "limits" | "checkAccess" | "listBranches" | "mergePullRequest">> {
  const site = readSiteUrl(options);
  return restHost(options, {
    name: "Gitea",
    siteUrl: site,
    nested: false,
    gitUser: "oauth2",
    apiUrl: (path) => `${site}/api/v1/repos/${path}`,
    page: { parameter: "limit", size: PAGE },
    limits: { title: titles.limit(255), body: 1_000_000 },
    needs: "the write:repository scope, from an account with write access",

    repository: readFacts,
    branchesPath: "/branches",
    tip: (api, branch) => resolve(api, `heads/${branch}`),

    search,
    get: (api, id) => readPull(api, id).then(describe),
    mergedTip: (api, id) => resolve(api, `pull/${id}/head`),
    create: (api, { head, base, title, body, draft }) =>
      api.write(Pull, "POST", "/pulls", { head, base, title: titles.write(title, draft), body }).then(describe),
    // Gitea answers 404 for a missing branch, and for a moment after a repository's first push.
    blamesBranch: ({ status }) => status === 404,
    async update(api, id, { title, body }) {
      // Someone may have marked it ready, or a draft, since the caller read it.
      const json = { title: titles.rewrite(await readPull(api, id), title), body };
      return describe(await api.write(Pull, "PATCH", `/pulls/${Number(id)}`, json));
    },
    addLabel,
    async addReviewer(api, id, reviewer) {
      await api.write(z.unknown(), "POST", `/pulls/${id}/requested_reviewers`, reviewRequest(reviewer).request);
      return true;
    },
    merge: (api, id, { headCommit, method }) =>
      api.write(z.unknown(), "POST", `/pulls/${Number(id)}/merge`, { Do: method, head_commit_id: headCommit }),
    // Gitea says the same of a conflict, which is therefore refused only after the wait.
    lagsOnMerge: ({ message }) => /try again later|merge push out of date/i.test(message),
  });
}

/** Gitea cannot filter pull requests by head, so this goes through all that have the base. */
async function* search(api: Api, head: string, base: string) {
  let seen = 0;
  try {
    for await (const pull of api.list(Pull, "/pulls", { state: "all", base_branch: base })) {
      if (isFromFork(pull, api.repository)) continue;
      const found = describe(pull);
      yield found;
      if (++seen === PAGE && (await api.optional((api) => neverOpened(api, { head, base }, found)))) return;
    }
  } catch (error) {
    // It is a 404 for an empty repository and one with pull requests turned off, as well as for a missing one.
    ignoreNotFound(error);
    if (seen > 0) throw error;
    await readFacts(api);
  }
}

/**
 * Saves reading every page. Gitea's lookup by base and head gives only the oldest match, so it can only show that there
 * is none. Older servers lack it and always answer 404, which looking up a `known` pull request rules out.
 */
async function neverOpened(api: Api, wanted: { head: string; base: string }, known: HostPullRequest) {
  const lookUp = ({ head, base }: typeof wanted) =>
    api.get(Pull, `/pulls/${encodeURIComponent(base)}/${encodeURIComponent(head)}`).catch(ignoreNotFound);
  return !(await lookUp(wanted)) && Boolean(await lookUp(known));
}

/** Asks git itself, since Gitea's table of branches lags behind a push. The endpoint matches by prefix. */
async function resolve(api: Api, ref: string) {
  const found = await api.get(z.union([z.array(Ref), Ref]), `/git/refs/${refPath(ref)}`).catch(ignoreNotFound);
  return [found ?? []].flat().find((candidate) => candidate.ref === `refs/${ref}`)?.object.sha;
}

function describe(pull: Pull): HostPullRequest {
  const { title, draft } = titles.read(pull.title);
  const { ref, label } = pull.head;
  return {
    ...describePull(pull),
    // Once a branch is deleted, only `label` still has its name.
    head: ref.startsWith("refs/pull/") ? (label ?? "") : ref,
    title,
    // A site can choose other prefixes.
    draft: pull.draft ?? draft,
  };
}
