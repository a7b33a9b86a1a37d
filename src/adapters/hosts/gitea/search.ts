import pMap from "p-map";
import * as z from "zod";
import { isWorkBranch } from "../../../branches/work-branch.ts";
import type { Api } from "../rest/api.ts";
import type { HostPullRequest, Search } from "../rest/dialect.ts";
import { draftTitles } from "../rest/draft-title.ts";
import { ignoreNotFound } from "../rest/http-error.ts";
import { describePull, isStale, Pull, readFacts } from "../rest/pull.ts";

export const titles = draftTitles("WIP: ", /^(?:wip:|\[wip\])\s*/i);

export const PAGE = 50;

/** How many of the closed pull requests are searched for a head whose base is not known. */
const RECENT = 4 * PAGE;
/** How many branches are then asked whether they were its base. */
const BASES = 40;

/** Gitea cannot filter pull requests by head, so this goes through all that have the base. */
export async function* search(api: Api, wanted: Search) {
  if (!wanted.head || wanted.base || wanted.state) return yield* pages(api, wanted);
  // Every run asks this for each line, so it must not read a long-lived repository's whole past.
  yield* pages(api, { ...wanted, state: "open" });
  const recent: HostPullRequest[] = [];
  for await (const found of pages(api, { ...wanted, state: "merged", after: new Date(0) })) {
    yield found;
    if (recent.push(found) < RECENT) continue;
    const head = wanted.fork ? `${wanted.fork}:${wanted.head}` : wanted.head;
    const older = await pMap(await likelyBases(api, recent), (base) => lookUp(api, { head, base }), { concurrency: 8 });
    return yield* older.flatMap((pull) => (pull ? describe(pull, api) : []));
  }
}

/** The branches that others were recently proposed for, and then those with the shortest names, as lines have. */
async function likelyBases(api: Api, recent: readonly HostPullRequest[]): Promise<string[]> {
  const refs = await api.get(z.array(z.object({ ref: z.string() })), "/git/refs/heads");
  const branches = refs.map(({ ref }) => ref.slice("refs/heads/".length)).filter((name) => !isWorkBranch(name));
  branches.sort((a, b) => a.length - b.length);
  return [...new Set([...recent.map(({ base }) => base), ...branches])].slice(0, BASES);
}

/** Gives only the oldest pull request from a head to a base. Older servers lack this, and always answer 404. */
function lookUp(api: Api, { head, base }: { head: string; base: string }) {
  return api.get(Pull, `/pulls/${encodeURIComponent(base)}/${encodeURIComponent(head)}`).catch(ignoreNotFound);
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

/** Saves reading every page. Looking up a `known` pull request rules out a server that lacks the lookup. */
async function neverOpened(api: Api, wanted: { head: string; base: string }, known: HostPullRequest) {
  return !(await lookUp(api, wanted)) && Boolean(await lookUp(api, known));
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
