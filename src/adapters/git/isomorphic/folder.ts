import { foldersAbove } from "../../../text/paths.ts";
import { type AttributeRules, attributesOf, NO_ATTRIBUTES, withAttributeFile } from "./attributes.ts";
import type { Objects } from "./objects.ts";
import type { Place } from "./record.ts";
import { readRules } from "./snapshot.ts";
import { FOLDER } from "./tree-object.ts";

export async function untrackedFolders(objects: Objects, { disk, path }: Place, root: string): Promise<string[]> {
  const found: string[] = [];
  async function visit(prefix: string, id: string) {
    const tree = await objects.readTree(id);
    for (const name of await disk.listFolders(`${path}/${prefix}`)) {
      const entry = tree.get(name);
      if (entry?.mode === FOLDER) await visit(`${prefix}${name}/`, entry.id);
      else if (name !== ".git" && entry?.mode !== "160000") found.push(prefix + name);
    }
  }
  await visit("", root);
  return found;
}

export async function filters({ disk, path: top }: Place, paths: readonly string[]): Promise<Map<string, string>> {
  const byFolder = new Map<string, AttributeRules>();
  const found = new Map<string, string>();
  for (const path of paths) {
    let rules = NO_ATTRIBUTES;
    for (const prefix of ["", ...foldersAbove(path).map((folder) => `${folder}/`)]) {
      const own = !byFolder.has(prefix) && (await readRules(disk, `${top}/${prefix}.gitattributes`));
      rules = own ? withAttributeFile(rules, prefix, own) : (byFolder.get(prefix) ?? rules);
      byFolder.set(prefix, rules);
    }
    const filter = attributesOf(rules, path).get("filter");
    if (typeof filter === "string") found.set(path, filter);
  }
  return found;
}
