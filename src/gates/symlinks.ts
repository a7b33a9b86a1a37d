import type { GitStore } from "../ports/git-engine.ts";

/** Linux gives up on a path after this many links. */
const MAX_HOPS = 40;

/** The tree's symlinks that lead outside it or into `.git`, each as `path -> target`. */
export async function escapingLinks(store: GitStore, tree: string): Promise<string[]> {
  const files = await store.compare(undefined, tree);
  const entries = files.flatMap(({ path, after }) => (after?.mode === "120000" ? { path, id: after.id } : []));
  const blobs = await store.readBlobs(entries.map(({ id }) => id));
  const links = entries.map(({ path }, i) => ({ path, target: new TextDecoder().decode(blobs[i]) }));
  const exact = new Map(links.map(({ path, target }) => [path, target]));
  const caseBlind = new Map(links.map(({ path, target }) => [path.toLowerCase(), target]));
  const targetOf = (path: string) => exact.get(path) ?? caseBlind.get(path.toLowerCase());
  return links.filter(({ path }) => escapes(path, targetOf)).map(({ path, target }) => `${path} -> ${target}`);
}

/** Walks the path as the kernel would, since two links that each look harmless can lead out together. */
function escapes(path: string, targetOf: (path: string) => string | undefined): boolean {
  const at: string[] = [];
  const ahead = path.split("/");
  for (let hops = 0, name = ahead.shift(); name !== undefined && hops <= MAX_HOPS; name = ahead.shift()) {
    if (name === "" || name === ".") continue;
    if (name.toLowerCase() === ".git") return true;
    if (name === "..") {
      if (at.pop() === undefined) return true;
      continue;
    }
    const target = targetOf([...at, name].join("/"));
    if (target === undefined) at.push(name);
    else if (/^(?:[/\\]|[a-z]:)/i.test(target)) return true;
    else {
      ahead.unshift(...target.split(/[/\\]/));
      hops++;
    }
  }
  return false;
}
