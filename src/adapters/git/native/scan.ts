import { lstatSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { type IndexEntry, indexEntries, SUBMODULE } from "../inspect/read-index.ts";
import { onDisk } from "./disk.ts";

export interface Scan {
  /** Files that are gone, or have a folder in their place. */
  removed: string[];
  /** Files that may differ from their entries. Only their content can tell. */
  touched: (IndexEntry & { now: Stats })[];
  /** Submodules whose folders are still there. */
  submodules: string[];
}

const FILES_PER_TICK = 1000;

/**
 * Finds the tracked files that were touched after `since`, the moment at which the checkout was handed out.
 *
 * `git diff-files` compares dates in whole seconds, so it must reread every file that was written in a checkout's
 * last second, which can be all of them. This is the same test with the full dates that git has recorded.
 */
export async function scan(workTree: string, index: Buffer, since: number): Promise<Scan> {
  const found: Scan = { removed: [], touched: [], submodules: [] };
  const folders = new Map([["", true]]);

  // A file that is reached through a symlink is not in the checkout.
  function lookAt(path: string): Stats | undefined {
    const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")));
    if (!folders.has(folder)) folders.set(folder, lookAt(folder)?.isDirectory() === true);
    if (!folders.get(folder)) return undefined;
    const place = `${workTree}/${path}`;
    // The asynchronous call costs several times as much, so this yields in batches instead.
    return lstatSync(/\p{Surrogate}/u.test(path) ? onDisk(place) : place, { throwIfNoEntry: false });
  }

  let count = 0;
  for (const entry of indexEntries(index)) {
    if (++count % FILES_PER_TICK === 0) await setImmediate();
    const { path } = entry;
    const now = lookAt(path);
    if (!now) found.removed.push(path);
    else if (now.isDirectory()) (entry.mode === SUBMODULE ? found.submodules : found.removed).push(path);
    // A file that was written in the same tick of the clock as `since` could change and keep its dates.
    else if (!isAsRecorded(entry, now) || now.ctimeMs >= since) found.touched.push({ ...entry, now });
  }
  return found;
}

function isAsRecorded({ ctimeMs, mtimeMs, ino, size }: IndexEntry, now: Stats): boolean {
  return now.ctimeMs === ctimeMs && now.mtimeMs === mtimeMs && now.ino % 2 ** 32 === ino && now.size % 2 ** 32 === size;
}
