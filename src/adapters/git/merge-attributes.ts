import type { Conflict, FileChange, Merged, Trees } from "../../ports/git-engine.ts";
import { foldersAbove } from "../../text/paths.ts";
import type { Primitives } from "./engine.ts";
import { attributesOf, NO_ATTRIBUTES, withAttributeFile } from "./isomorphic/attributes.ts";

/**
 * The engine's merge, with the line's `merge` attributes applied afterwards, so that no driver can run. A file that
 * may not be merged by lines is a conflict, and a conflict in a file marked `merge=union` says so.
 */
export async function mergeWithAttributes(git: Primitives, trees: Trees): Promise<Merged> {
  const { tree, conflicts } = await git.merge(trees);
  const [applied, meant] = await Promise.all([git.compare(trees.ours, tree), git.compare(trees.base, trees.theirs)]);
  const whole = new Set(meant.map(({ after }) => after?.id));
  const mixed = applied.filter(
    ({ before, after }) => before && after && before.id !== after.id && !whole.has(after.id),
  );
  if (mixed.length + conflicts.length === 0) return { tree, conflicts };

  const paths = [...mixed, ...conflicts].map(({ path }) => path);
  const drivers = await driversOf(git, trees.ours, paths);
  const found = new Map<string, Conflict>();
  for (const conflict of conflicts) {
    found.set(conflict.path, drivers.get(conflict.path) === "union" ? { ...conflict, union: true } : conflict);
  }
  const undone: FileChange[] = [];
  for (const { path, before } of mixed) {
    if (drivers.get(path) !== false && drivers.get(path) !== "binary") continue;
    found.set(path, { path, kind: "content" });
    undone.push({ path, after: before });
  }
  return { tree: await git.overlay(tree, undone), conflicts: [...found.values()] };
}

async function driversOf(git: Primitives, tree: string, paths: readonly string[]) {
  const files = (await git.compare(undefined, tree)).flatMap(({ path, after }) =>
    /(^|\/)\.gitattributes$/.test(path) && after?.mode.startsWith("100") ? { path, id: after.id } : [],
  );
  const blobs = await git.readBlobs(files.map(({ id }) => id));
  const contents = new Map(files.map(({ path }, i) => [path, blobs[i]]));
  const rulesFor = (path: string) =>
    ["", ...foldersAbove(path).map((folder) => `${folder}/`)].reduce((rules, prefix) => {
      const content = contents.get(`${prefix}.gitattributes`);
      return content ? withAttributeFile(rules, prefix, content) : rules;
    }, NO_ATTRIBUTES);
  return new Map(paths.map((path) => [path, attributesOf(rulesFor(path), path).get("merge")]));
}
