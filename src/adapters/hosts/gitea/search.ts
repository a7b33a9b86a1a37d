import type { Api } from "../rest/api.ts";
import type { HostPullRequest, Search } from "../rest/dialect.ts";
import { draftTitles } from "../rest/draft-title.ts";
import { ignoreNotFound } from "../rest/http-error.ts";
import { describePull, isStale, Pull, readFacts } from "../rest/pull.ts";

export const titles = draftTitles("WIP: ", /^(?:wip:|\[wip\])\s*/i);

export const PAGE = 50;

/** Gitea cannot filter pull requests by head, so this goes through all that have the base. */
export async function* search(api: Api, { head, fork, base, state, after }: Search) {
  const query = {
    state: state === "merged" ? "closed" : (state ?? "all"),
    base_branch: base,
    sort: after && "recentupdate",
  };
  let seen = 0;
  try {
    for await (const pull of api.list(Pull, "/pulls", query)) {
      if (isStale(pull, after)) return;
      const found = describe(pull, api);
      yield found;
      if (found.fork || ++seen !== PAGE || !head || !base || fork) continue;
      if (await api.optional((api) => neverOpened(api, { head, base }, found))) return;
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

export function describe(pull: Pull, { repository }: Api): HostPullRequest {
  const { title, draft } = titles.read(pull.title);
  const { ref, label } = pull.head;
  return {
    ...describePull(pull, repository),
    // Once a branch is deleted, only `label` still has its name.
    head: ref.startsWith("refs/pull/") ? (label ?? "") : ref,
    title,
    // A site can choose other prefixes.
    draft: pull.draft ?? draft,
  };
}
