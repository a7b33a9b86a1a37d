import { execFile } from "node:child_process";
import type { Stats } from "node:fs";
import fs, { copyFile, lstat, readdir, readFile, stat, utimes } from "node:fs/promises";
import { promisify } from "node:util";
import { decodePath, encodePath } from "../../../text/paths.ts";
import { absent, type Disk, openDisk } from "../disk.ts";

/** A path for `node:fs`, which would otherwise mangle a name that is not UTF-8. */
export function onDisk(path: string): Buffer {
  return Buffer.from(encodePath(path));
}

export async function readText(path: string): Promise<string> {
  return (await readFile(path, "utf8").catch(absent)) ?? "";
}

export async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(onDisk(folder), "buffer").catch(absent))?.map(decodePath) ?? [];
}

export function entryAt(path: string): Promise<Stats | undefined> {
  return lstat(onDisk(path)).catch(absent);
}

/** Keeps the index's date. Git rereads only files that are as new as the index, so a later date could hide an edit. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const [{ mtimeMs }] = await Promise.all([stat(from), copyFile(from, to)]);
  const seconds = Math.floor(mtimeMs / 1000);
  await utimes(to, seconds, seconds);
}

/** Node's disk, which removes folders with `rm`: that takes a fraction of the time and memory. */
export async function nativeDisk(): Promise<Disk> {
  const disk = await openDisk(fs);
  async function remove(path: string): Promise<void> {
    // `rm` cannot be given a name that is not UTF-8, and it fails on read-only folders.
    const canUseRm = !/\p{Surrogate}/u.test(path) && (await disk.stat(path))?.isDirectory();
    const removed = canUseRm && (await promisify(execFile)("rm", ["-rf", "--", path]).catch(() => false));
    if (!removed) await disk.remove(path);
  }
  return { ...disk, remove };
}
