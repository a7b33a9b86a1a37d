import { execFile } from "node:child_process";
import type { Stats } from "node:fs";
import { chmod, copyFile, lstat, readdir, readFile, realpath, rm, stat, utimes } from "node:fs/promises";
import { promisify } from "node:util";
import { decodePath, encodePath } from "../../../text/paths.ts";

/** For `catch`: a file that is not there is an answer, and any other failure is still one. */
export function ifAbsent<T>(value: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR" || error.code === "ELOOP") return value;
    throw error;
  };
}

/** A path for `node:fs`, which would otherwise mangle a name that is not UTF-8. */
export function onDisk(path: string): Buffer {
  return Buffer.from(encodePath(path));
}

export function readText(path: string): Promise<string> {
  return readFile(path, "utf8").catch(ifAbsent(""));
}

export async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(onDisk(folder), "buffer").catch(ifAbsent([]))).map(decodePath);
}

export function entryAt(path: string): Promise<Stats | undefined> {
  return lstat(onDisk(path)).catch(ifAbsent(undefined));
}

/** Whether a folder is at this absolute path, with no symlink on the way to it. */
export async function isRealFolder(path: string): Promise<boolean> {
  const real = await realpath(onDisk(path), "buffer").catch(ifAbsent(undefined));
  return Boolean(real?.equals(onDisk(path)) && (await entryAt(path))?.isDirectory());
}

/** Git rereads a file that is as new as its index. With a later date, the copy would hide a quick same-size edit. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const [{ mtimeMs }] = await Promise.all([stat(from), copyFile(from, to)]);
  const seconds = Math.floor(mtimeMs / 1000);
  await utimes(to, seconds, seconds);
}

/** Removes a large tree, and follows no symlink. */
export async function removeTree(path: string): Promise<void> {
  // `rm` takes a fraction of the time and memory of `fs.rm`. Arguments are UTF-8, so it cannot be given every name.
  const removed =
    !/\p{Surrogate}/u.test(path) && (await promisify(execFile)("rm", ["-rf", "--", path]).catch(() => false));
  if (removed) return;
  await unlock(path);
  await rm(onDisk(path), { recursive: true, force: true, maxRetries: 3 });
}

/** Tools such as Go's module cache leave folders that nobody may write to. */
async function unlock(path: string): Promise<void> {
  if (!(await entryAt(path))?.isDirectory()) return;
  await chmod(onDisk(path), 0o700);
  for (const name of await namesIn(path)) await unlock(`${path}/${name}`);
}
