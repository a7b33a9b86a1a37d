import type { Commit } from "../../../ports/git-engine.ts";

// isomorphic-git's `log` has no `base..tip` and goes by dates. Both it and `findMergeBase` would bypass the store's
// bounded cache, and could not be aborted.

type ReadCommit = (id: string) => Promise<Commit>;

/** Every commit that `tip` contains, nearest first, with its parents. Dates are never trusted to end a walk early. */
async function ancestry(read: ReadCommit, tip: string, known?: Map<string, string[]>, stop = false) {
  const found = new Map<string, string[]>([[tip, []]]);
  for (const id of found.keys()) {
    const parents = known?.get(id) ?? (await read(id)).parents;
    found.set(id, parents);
    if (stop && known?.has(id)) continue;
    for (const parent of parents) if (!found.has(parent)) found.set(parent, []);
  }
  return found;
}

/** The parents of each commit that the tips contain. History ends at the commits in `edge`. */
export async function fetchedAncestry(read: ReadCommit, tips: readonly string[], edge: ReadonlySet<string>) {
  const found = new Map<string, string[]>(tips.map((tip) => [tip, []]));
  for (const id of found.keys()) {
    const parents = edge.has(id) ? [] : (await read(id)).parents;
    found.set(id, parents);
    for (const parent of parents) if (!found.has(parent)) found.set(parent, []);
  }
  return found;
}

export async function log(read: ReadCommit, tip: string, base: string): Promise<Commit[]> {
  if (tip === base) return [];
  const excluded = await ancestry(read, base);
  const own = [...(await ancestry(read, tip, excluded, true))].filter(([id]) => !excluded.has(id));
  const children = new Map(own.map(([id]) => [id, 0]));
  const count = (id: string, by: number) => children.has(id) && children.set(id, (children.get(id) ?? 0) + by);
  for (const [, parents] of own) for (const parent of parents) count(parent, 1);

  const commits: Commit[] = [];
  const ready = own.length ? [tip] : [];
  for (let id = ready.pop(); id; id = ready.pop()) {
    const commit = await read(id);
    commits.push(commit);
    for (const parent of commit.parents) if (count(parent, -1) && children.get(parent) === 0) ready.push(parent);
  }
  return commits;
}

export async function mergeBase(read: ReadCommit, a: string, b: string): Promise<string | undefined> {
  if (a === b) return a;
  const ofA = await ancestry(read, a);
  const common = [...(await ancestry(read, b, ofA))].filter(([id]) => ofA.has(id));
  const older = new Set(common.flatMap(([, parents]) => parents));
  return common.find(([id]) => !older.has(id))?.[0];
}
