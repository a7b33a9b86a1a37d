import type { Api } from "../rest/api.ts";
import type { HostPullRequest, Search } from "../rest/dialect.ts";
import { draftTitles } from "../rest/draft-title.ts";
import { ignoreNotFound } from "../rest/http-error.ts";
import { describePull, isStale, Pull, readFacts } from "../rest/pull.ts";

export const titles = draftTitles("WIP: ", /^(?:wip:|\[wip\])\s*/i);

export const PAGE = 50;

/** How many of the closed pull requests are searched for a head whose base is not known. */
const RECENT = 4 * PAGE;

/** Gitea cannot filter pull requests by head, so this goes through all that have the base. */
export async function* search(api: Api, wanted: Search) {
  if (!wanted.head || wanted.base || wanted.state) return yield* pages(api, wanted);
  // Every run asks this for each line, so it must not read a long-lived repository's whole past.
  yield* pages(api, { ...wanted, state: "open" });
  let seen = 0;
  for await (const found of pages(api, { ...wanted, state: "merged", after: new Date(0) })) {
    yield found;
    if (++seen === RECENT) return;
  }
}

/** Asked for merged ones, it gives the closed ones too. With `after`, the latest to change come first. */
async function* pages(api: Api, { head, fork, base, state, after }: Search) {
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
