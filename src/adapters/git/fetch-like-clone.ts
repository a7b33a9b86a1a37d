import type { Remote } from "../../ports/git-host.ts";
import type { FetchRequest, Primitives, RemoteRefs } from "./engine.ts";

/** How often history is made deeper in search of a tag, before all of it is fetched. */
const DEEPENINGS = 3;

/** The depth that follows this one in the search for a tag. */
export const deeper = (depth: number) => Math.min(4 * Math.max(depth, 50), 0x7fffffff);

interface Store {
  git: Primitives;
  /** The commits at which the store's history is cut off. */
  readEdge(): Promise<Set<string>>;
}

/** Fetches also those of `others` that exist, history back to the nearest tag, and the tags that lie in it. */
export async function fetchLikeClone(store: Store, remote: Remote, asked: FetchRequest, others: readonly string[]) {
  const { git } = store;
  const refs = await git.listRefs(remote);
  const branches = [...new Set([...asked.branches, ...others.filter((name) => refs.branches.has(name))])];
  const request = { ...asked, branches };
  const releases = releasesIn(refs.tags);

  let tips = await git.fetch(remote, request);
  for (let round = 0; round <= DEEPENINGS && releases.size > 0; round++) {
    if (await reachReleases(store, [...tips.values(), ...request.commits], releases)) break;
    tips = await git.fetch(remote, { ...request, ...(round < DEEPENINGS ? { deepen: true } : { fullHistory: true }) });
  }

  const held = await git.holds([...refs.tags.values()].flatMap(({ id, target }) => [id, target]));
  const tags = [...refs.tags].filter(([, { target }]) => held.has(target)).map(([name, { id }]) => [name, id] as const);
  const annotated = new Set(tags.map(([, id]) => id).filter((id) => !held.has(id)));
  if (annotated.size > 0) await git.fetchTags(remote, [...annotated], request.onWarning);
  return { tips, tags };
}

/** The commits that versions are counted from. Tools pass over a tag such as `nightly`, so the search does too. */
function releasesIn(tags: RemoteRefs["tags"]): Set<string> {
  const versions = [...tags].filter(([name]) => /\d/.test(name));
  return new Set((versions.length > 0 ? versions : [...tags]).map(([, { target }]) => target));
}

/** Whether every commit since each tip's releases is there, merged branches included, as `git describe` counts them. */
async function reachReleases({ git, readEdge }: Store, tips: string[], releases: ReadonlySet<string>) {
  const edge = await readEdge();
  if (edge.size === 0) return true;
  const parents = await git.ancestry(tips);
  function reachedFrom(starts: string[]): Set<string> {
    const found = new Set(starts);
    for (const id of found) for (const parent of parents.get(id) ?? []) found.add(parent);
    return found;
  }
  return tips.every((tip) => {
    const history = [...reachedFrom([tip])];
    const released = reachedFrom(history.filter((id) => releases.has(id)));
    return history.every((id) => released.has(id) || !edge.has(id));
  });
}

/** Sorts a remote's refs, as it lists them: `name^{}` follows an annotated tag, and gives what it points at. */
export function sortRefs(listed: Iterable<{ ref: string; oid: string }>): RemoteRefs {
  const refs: RemoteRefs = { branches: new Map(), tags: new Map() };
  for (const { ref, oid } of listed) {
    const [, kind, name = ""] = /^refs\/(heads|tags)\/([^\n]+?)(?:\^\{\})?$/.exec(ref) ?? [];
    if (kind === "heads") refs.branches.set(name, oid);
    if (kind === "tags") refs.tags.set(name, { id: refs.tags.get(name)?.id ?? oid, target: oid });
  }
  return refs;
}
