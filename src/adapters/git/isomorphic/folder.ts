import { foldersAbove } from "../../../text/paths.ts";
import { type AttributeRules, attributesOf, NO_ATTRIBUTES, withAttributeFile } from "./attributes.ts";
import type { Objects } from "./objects.ts";
import type { Place } from "./record.ts";
import { readRules } from "./snapshot.ts";
import { FOLDER } from "./tree-object.ts";
import { folderId } from "./trees.ts";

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

export function filtersInFolder({ disk, path: top }: Place, paths: readonly string[]) {
  return filters(paths, (prefix) => readRules(disk, `${top}/${prefix}.gitattributes`));
}

export function filtersInTree(objects: Objects, root: string, paths: readonly string[]) {
  return filters(paths, async (prefix) => {
    let id: string | undefined = root;
    for (const name of prefix.split("/").slice(0, -1)) id = id && folderId((await objects.readTree(id)).get(name));
    const entry = id ? (await objects.readTree(id)).get(".gitattributes") : undefined;
    return entry?.mode.startsWith("100") ? objects.readBlob(entry.id) : undefined;
  });
}

async function filters(paths: readonly string[], rulesAt: (prefix: string) => Promise<Uint8Array | undefined>) {
  const byFolder = new Map<string, AttributeRules>();
  const found = new Map<string, string>();
  for (const path of paths) {
    let rules = NO_ATTRIBUTES;
    for (const prefix of ["", ...foldersAbove(path).map((folder) => `${folder}/`)]) {
      const own = !byFolder.has(prefix) && (await rulesAt(prefix));
      rules = own ? withAttributeFile(rules, prefix, own) : (byFolder.get(prefix) ?? rules);
      byFolder.set(prefix, rules);
    }
    const filter = attributesOf(rules, path).get("filter");
    if (typeof filter === "string") found.set(path, filter);
  }
  return found;
}
