import type { Disk } from "../disk.ts";
import { gitDirAt } from "./git-dir.ts";

/** A file in a checkout's `.git` that holds the checkout's path, so that it is known again after a move or a copy. */
export const ORIGIN_FILE = "everyline-checkout";
const MAX_DEPTH = 4;

/** Whether `folder` is the checkout that was made at `path`, a copy of it, or a work tree that was added to it. */
export async function comesFrom(disk: Disk, folder: string, path: string): Promise<boolean> {
  if ((await gitDirAt(disk, folder).text(ORIGIN_FILE)) === path) return true;
  return (await gitDirAt(disk, folder, folder).text(".git")).startsWith(`gitdir: ${path}/.git/`);
}

/** What lies in `folder` and is no part of a checkout. Agents keep their own state under hidden names. */
export async function straysIn(disk: Disk, folder: string, checkouts: readonly string[]): Promise<string[]> {
  const strays: string[] = [];
  for (const name of (await disk.list(folder)).sort()) {
    const path = `${folder}/${name}`;
    if (checkouts.includes(path)) continue;
    const leadsToOne = checkouts.some((checkout) => checkout.startsWith(`${path}/`));
    if (leadsToOne && (await disk.stat(path))?.isDirectory()) strays.push(...(await straysIn(disk, path, checkouts)));
    else if (!name.startsWith(".") || (await disk.stat(`${path}/.git`))) strays.push(path);
  }
  return strays;
}

/** The first folder at or under `places` that comes from the checkout at `path`. */
export async function findCopy(
  disk: Disk,
  places: readonly string[],
  path: string,
  depth = 0,
): Promise<string | undefined> {
  for (const place of places) {
    if (!(await disk.stat(place))?.isDirectory()) continue;
    if (await comesFrom(disk, place, path)) return place;
    if (depth === MAX_DEPTH || (await disk.stat(`${place}/.git`))) continue;
    const inside = (await disk.listFolders(place)).map((name) => `${place}/${name}`);
    const found = await findCopy(disk, inside, path, depth + 1);
    if (found) return found;
  }
  return undefined;
}
