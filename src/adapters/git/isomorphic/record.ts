import { digest } from "../../../text/digest.ts";
import { LAYOUT } from "../layout.ts";
import type { Disk, FileStats } from "./disk.ts";

/** A checkout's path, in the workspace at `root`. */
export interface Place {
  disk: Disk;
  root: string;
  path: string;
}

/** What is remembered of a checkout, outside the agent's reach. */
export interface CheckoutRecord {
  formatVersion: 1;
  /** The store's folder, relative to the workspace. */
  store: string;
  tree: string;
  files: [path: string, written: Written][];
}

/** A file as the checkout wrote it. */
export interface Written {
  /** While the file has this, it is unchanged. Missing where an edit could leave it the same. */
  signature?: string;
  /** The id of its bytes, where line endings make them differ from the blob. */
  raw?: string;
  /** Set where the disk did not keep the executable bit as it was given. */
  modeLost?: true;
}

/** Nobody can set `ctime`, so an edit shows even if its size is the same and its `mtime` is put back. */
export function signatureOf({ size, ino, mode, mtimeMs, ctimeMs }: FileStats): string {
  return `${size} ${ino} ${mode} ${mtimeMs} ${ctimeMs}`;
}

export function recordPath({ root, path }: Place): string {
  return `${root}/${LAYOUT.records}/${digest(path.slice(root.length + 1), 24)}.json`;
}

export async function readRecord(place: Place): Promise<CheckoutRecord | undefined> {
  const text = await place.disk.readText(recordPath(place));
  return text ? JSON.parse(text) : undefined;
}
