import type { CheckoutRequest } from "../../ports/git-engine.ts";
import { digest } from "../../text/digest.ts";
import { foldersAbove } from "../../text/paths.ts";
import { absent, type FileStats } from "./disk.ts";
import { writeDotGit } from "./dot-git.ts";
import type { Checkout, CheckoutRecord, Engine, Primitives } from "./engine.ts";
import { gitFailed } from "./failures.ts";
import { ORIGIN_FILE } from "./inspect/misplaced.ts";
import { LAYOUT } from "./layout.ts";
import { inParallel } from "./parallel.ts";

export type Root = { engine: Engine; root: string };

/** The `records` path of the checkout at `path`, and the file that holds its record. */
export function recordPaths({ engine, root }: Root, path: string): [records: string, file: string] {
  const records = `${root}/${LAYOUT.records}/${digest(path.slice(root.length + 1), 24)}`;
  return [records, records + engine.recordSuffix];
}

export function homeOf({ root }: Root, path: string): string {
  return `${root}/${LAYOUT.homes}/${digest(path.slice(root.length + 1), 24)}`;
}

export function shelfOf({ root }: Root, path: string): string {
  return `${root}/${LAYOUT.copies}/${digest(path.slice(root.length + 1), 24)}`;
}

export async function readRecord(workspace: Root, path: string): Promise<CheckoutRecord | undefined> {
  const text = await workspace.engine.disk.readText(recordPaths(workspace, path)[1]);
  return text ? JSON.parse(text) : undefined;
}

export async function allRecords({ engine: { disk, recordSuffix }, root }: Root): Promise<CheckoutRecord[]> {
  const folder = `${root}/${LAYOUT.records}`;
  const names = ((await disk.list(folder).catch(absent)) ?? []).map((name) => name.split(".")[0]);
  const texts = await Promise.all([...new Set(names)].map((name) => disk.readText(`${folder}/${name}${recordSuffix}`)));
  return texts.filter(Boolean).map((text) => JSON.parse(text));
}

/** Nobody can set `ctime`, so an edit shows even if its size is the same and its `mtime` is put back. */
export function signatureOf({ size, ino, mode, mtimeMs, ctimeMs }: FileStats): string {
  return `${size} ${ino} ${mode} ${mtimeMs} ${ctimeMs}`;
}

/** Makes a new checkout at `path`. If that fails midway, it leaves nothing there. */
export async function createCheckout(
  workspace: Root,
  path: string,
  request: CheckoutRequest,
  record: CheckoutRecord,
  writeFiles: Primitives["writeFiles"],
): Promise<void> {
  const { root, engine } = workspace;
  const { disk } = engine;
  // Each folder on the way is checked before the next is made, so that none is made through a symlink.
  for (const step of foldersAbove(path).filter((step) => step.length >= root.length)) {
    await disk.makeFolders(step);
    if (!(await disk.stat(step))?.isDirectory()) throw replaced(step);
  }
  if (await disk.stat(path)) throw gitFailed(`Cannot check out into ${path}: it already exists.`);
  await disk.createFolder(path);
  try {
    const [records, file] = recordPaths(workspace, path);
    await writeDotGit(disk, path, `${root}/${record.store}`, request);
    await disk.createFile(`${path}/.git/${ORIGIN_FILE}`, path);
    const notes = await writeFiles({ path, records, record });
    const { commit, head, branches = [] } = request;
    const index = signatureOf((await disk.stat(`${path}/.git/index`)) as FileStats);
    const made = { path, commit, head, branches: [...branches], index };
    await disk.replaceFile(file, JSON.stringify({ ...notes, ...record, ...made }));
  } catch (error) {
    await removeCheckout(workspace, path);
    throw error;
  }
}

export async function openCheckout(workspace: Root, path: string): Promise<Checkout> {
  const record = await readRecord(workspace, path);
  if (!record) throw gitFailed(`Nothing was checked out at ${path}.`);
  if (!(await workspace.engine.disk.isFolderIn(workspace.root, path))) throw replaced(path);
  return { path, records: recordPaths(workspace, path)[0], record };
}

export async function removeCheckout(workspace: Root, path: string): Promise<void> {
  const { disk } = workspace.engine;
  // If a folder above it has become a symlink, the path now leads to somebody else's files.
  if (await disk.isFolderIn(workspace.root, foldersAbove(path).at(-1) as string)) await disk.remove(path);
  for (const own of recordPaths(workspace, path)) await disk.remove(own);
  await inParallel([homeOf(workspace, path), shelfOf(workspace, path)], disk.remove);
}

function replaced(path: string) {
  return gitFailed(`The folder ${path} has been removed, or replaced by a link or a file.`);
}
