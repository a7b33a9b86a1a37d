import { EverylineError } from "../../../errors.ts";
import type { GitFolder } from "../../../ports/git-engine.ts";
import { foldersAbove } from "../../../text/paths.ts";
import { replaced } from "../failures.ts";
import { type AttributeRules, attributesOf, NO_ATTRIBUTES, withAttributeFile } from "./attributes.ts";
import type { Objects } from "./objects.ts";
import { type CheckoutRecord, type Place, readRecord, recordPath } from "./record.ts";
import { readRules, snapshot } from "./snapshot.ts";
import { FOLDER } from "./tree-object.ts";

export function folderAt(objects: Objects, place: Place, signal: AbortSignal): GitFolder {
  const { disk, root, path: top } = place;

  async function open(): Promise<CheckoutRecord> {
    const record = await readRecord(place);
    if (!record) throw new EverylineError("git-failed", `Nothing was checked out at ${top}.`);
    if (!(await disk.isFolderIn(root, top))) throw replaced(top);
    return record;
  }

  async function untrackedIn(prefix: string, treeId: string, found: string[]): Promise<string[]> {
    const tree = await objects.readTree(treeId);
    for (const name of await disk.listFolders(`${top}/${prefix}`)) {
      const entry = tree.get(name);
      if (entry?.mode === FOLDER) await untrackedIn(`${prefix}${name}/`, entry.id, found);
      else if (name !== ".git" && entry?.mode !== "160000") found.push(prefix + name);
    }
    return found;
  }

  return {
    path: top,
    snapshot: async ({ skip = [] } = {}) => snapshot(objects, place, await open(), { skip, signal }),
    untrackedFolders: async () => (await untrackedIn("", (await open()).tree, [])).sort(),

    async filters(paths) {
      await open();
      const byFolder = new Map<string, AttributeRules>();
      const filters = new Map<string, string>();
      for (const path of paths) {
        let rules = NO_ATTRIBUTES;
        for (const prefix of ["", ...foldersAbove(path).map((folder) => `${folder}/`)]) {
          const own = !byFolder.has(prefix) && (await readRules(disk, `${top}/${prefix}.gitattributes`));
          rules = own ? withAttributeFile(rules, prefix, own) : (byFolder.get(prefix) ?? rules);
          byFolder.set(prefix, rules);
        }
        const filter = attributesOf(rules, path).get("filter");
        if (typeof filter === "string") filters.set(path, filter);
      }
      return filters;
    },

    async remove() {
      // Behind a symlink, the same name is somebody else's folder.
      if (await disk.isFolderIn(root, foldersAbove(top).at(-1) as string)) await disk.remove(top);
      await disk.remove(recordPath(place));
    },
  };
}
