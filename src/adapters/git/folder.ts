import type { CheckoutRequest } from "../../ports/git-engine.ts";
import { digest } from "../../text/digest.ts";
import { foldersAbove } from "../../text/paths.ts";
import { writeDotGit } from "./dot-git.ts";
import type { Checkout, CheckoutRecord, Engine, Primitives } from "./engine.ts";
import { gitFailed } from "./failures.ts";
import { LAYOUT } from "./layout.ts";

type Root = { engine: Engine; root: string };

/** The `records` path of the checkout at `path`, and the file that holds its record. */
export function recordPaths({ engine, root }: Root, path: string): [records: string, file: string] {
  const records = `${root}/${LAYOUT.records}/${digest(path.slice(root.length + 1), 24)}`;
  return [records, records + engine.recordSuffix];
}

export function homeOf({ root }: Root, path: string): string {
  return `${root}/${LAYOUT.homes}/${digest(path.slice(root.length + 1), 24)}`;
}

export async function readRecord(workspace: Root, path: string): Promise<CheckoutRecord | undefined> {
  const text = await workspace.engine.disk.readText(recordPaths(workspace, path)[1]);
  return text ? JSON.parse(text) : undefined;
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
    const notes = await writeFiles({ path, records, record });
    await disk.replaceFile(file, JSON.stringify({ ...notes, ...record }));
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
  for (const own of [...recordPaths(workspace, path), homeOf(workspace, path)]) await disk.remove(own);
}

function replaced(path: string) {
  return gitFailed(`The folder ${path} has been removed, or replaced by a link or a file.`);
}
