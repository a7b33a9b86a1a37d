import { type BigIntStats, chmodSync, lutimesSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync } from "node:fs";
import type { Disk } from "../../disk.ts";
import { writeContent } from "./contents.ts";
import {
  at,
  type Entry,
  type Matches,
  modeOf,
  mtimeOf,
  namesAt,
  type Pace,
  type SavedFile,
  signatureOf,
  statsAt,
} from "./entry.ts";

export interface Restoring {
  disk: Disk;
  matches: Matches;
  pace: Pace;
}

/** Makes `path` what `entry` describes, and touches only what differs. It follows no link that it finds there. */
export async function restore(restoring: Restoring, path: string, entry: Entry | undefined): Promise<void> {
  await restoring.pace();
  const found = statsAt(path);
  const stays = found && entry && fits(restoring.matches, path, found, entry);
  if (found && !stays) await (found.isDirectory() ? restoring.disk.remove(path) : unlinkSync(at(path)));

  if (entry?.kind === "file" && !stays) restoreFile(restoring.matches, path, entry);
  if (entry?.kind === "link" && !stays) {
    symlinkSync(entry.target, at(path));
    lutimesSync(at(path), entry.mtime, entry.mtime);
  }
  if (entry?.kind !== "folder") return;
  if (!stays) mkdirSync(at(path));
  // Tools such as Go's module cache leave folders that nobody may write to.
  else if ((found.mode & 0o700n) !== 0o700n) chmodSync(at(path), 0o700);
  for (const name of new Set([...namesAt(path), ...entry.children.keys()])) {
    await restore(restoring, `${path}/${name}`, entry.children.get(name));
  }
  const now = statsAt(path) as BigIntStats;
  if (modeOf(now) !== entry.mode) chmodSync(at(path), entry.mode);
  if (mtimeOf(now) !== entry.mtime) lutimesSync(at(path), entry.mtime, entry.mtime);
}

function fits(matches: Matches, path: string, found: BigIntStats, entry: Entry): boolean {
  if (entry.kind === "folder") return found.isDirectory();
  if (entry.kind === "link") return found.isSymbolicLink() && readlinkSync(at(path), "buffer").equals(entry.target);
  const match = matches.get(path);
  return match?.file === entry && match.signature === signatureOf(found);
}

function restoreFile(matches: Matches, path: string, file: SavedFile): void {
  writeContent(file.content, path);
  chmodSync(at(path), file.mode);
  // Build tools compare dates to decide what is stale.
  lutimesSync(at(path), file.mtime, file.mtime);
  matches.set(path, { file, signature: signatureOf(statsAt(path)) });
}
