import { systemClock } from "../../../crew/clock.ts";
import type { PullRequest, PullRequestFilter, PullRequestId } from "../../../ports/git-host.ts";
import { matches } from "../../../ports/pull-request-filter.ts";
import { type Dialect, type HostCall, type HostPullRequest, type Search, UNKNOWN_FORK } from "./dialect.ts";
import { ignoreNotFound } from "./http-error.ts";

/** A commit's date comes from the committer's clock, which may run ahead of the host's. */
const CLOCK_MARGIN = 24 * 3_600_000;
const CONFLICT_WAITS = [500, 1000, 2000];

export async function find(call: HostCall, query: Search): Promise<PullRequest | undefined> {
  for await (const found of search(call, query)) return withCurrentHead(call, found);
}

export async function list(call: HostCall, filter: PullRequestFilter): Promise<PullRequest[]> {
  const { head, fork, base, state, since } = filter;
  const made = since && state === "merged" && (await call.dialect.commitDate(call.api, since));
  const after = made ? new Date(Date.parse(made) - CLOCK_MARGIN) : undefined;
  // A change between two pages can put a pull request on both.
  const byId = new Map<string, PullRequest>();
  for await (const found of search(call, { head, fork, base, state, after })) {
    byId.set(found.id, head === undefined ? found : await withCurrentHead(call, found));
  }
  return [...byId.values()].sort((a, b) => Number(a.id) - Number(b.id));
}

async function* search({ repository, dialect, api }: HostCall, query: Search) {
  for await (const described of dialect.search(api, query)) {
    const found = { ...described, repository };
    if (matches(found, { ...query, repository })) yield found;
  }
}

export async function get(call: HostCall, id: string): Promise<PullRequest | undefined> {
  const { dialect, api, signal } = call;
  let found = /^\d+$/.test(id) ? await dialect.get(api, id).catch(ignoreNotFound) : undefined;
  // A repository that is out of reach gives a 404 too, and that is an error.
  if (!found) return void (await dialect.repository(api));
  for (const wait of dialect.conflictsWhileChecking ? CONFLICT_WAITS : []) {
    if (!found.conflicts) break;
    await systemClock.sleep(wait, signal);
    found = await dialect.get(api, id);
  }
  return withCurrentHead(call, found);
}

/** Reads a pull request's URL as people copy it, from any of its tabs. */
export function locate({ siteUrl, pullsSegment }: Dialect, text: string): PullRequestId | undefined {
  if (!URL.canParse(text)) return undefined;
  const { origin, pathname } = new URL(text);
  const address = origin.replace(/\/\/www\.(?=git(hub|lab)\.com$)/, "//") + pathname;
  if (!address.startsWith(`${siteUrl}/`)) return undefined;
  const pattern = new RegExp(`^/([^/]+/.+?)/${pullsSegment}/(\\d+)(?:[/.]|$)`);
  const [, repository, id] = pattern.exec(address.slice(siteUrl.length)) ?? [];
  return repository && id ? { repository, id } : undefined;
}

export async function reread(call: HostCall, id: string): Promise<PullRequest> {
  return withCurrentHead(call, await call.dialect.get(call.api, id));
}

/** GitHub and GitLab bring a pull request's head up to date some time after a push, so the branch is asked. */
export async function withCurrentHead(
  { repository, dialect, api }: HostCall,
  found: HostPullRequest,
): Promise<PullRequest> {
  let tip: string | undefined;
  if (found.state === "open" && found.fork !== UNKNOWN_FORK) {
    tip = await api.optional(async (api) => dialect.tip(api.of(found.fork), found.head));
  }
  // A failure is not ignored here: a sweep deletes a branch that is at this commit, so a wrong one could lose work.
  if (found.state === "merged") tip = await dialect.mergedTip?.(api, found.id);
  if (!tip || tip === found.headCommit) return { ...found, repository };
  // What the host says of conflicts is about the head that it knows.
  return { ...found, repository, headCommit: tip, conflicts: undefined };
}
