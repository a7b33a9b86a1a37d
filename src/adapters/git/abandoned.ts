// The workspaces beside this one that were a run's, and that no process holds any longer.

import { foldersAbove } from "../../text/paths.ts";
import { absent, type Disk } from "./disk.ts";
import { FENCE, LAYOUT } from "./layout.ts";
import { isAlive, readOwner } from "./owner.ts";

export const EXPIRES_AFTER = 7 * 24 * 60 * 60_000;

export const dirOf = (root: string) => foldersAbove(root).at(-1) ?? "";

export async function hasFence(disk: Disk, root: string): Promise<boolean> {
  return Boolean((await disk.stat(`${root}/.git`))?.isFile()) && (await disk.readText(`${root}/.git`)) === FENCE;
}

/** When the workspace was last in use. There is no answer while a process or a card holds it, or for any other folder. */
export async function abandonedSince(disk: Disk, root: string): Promise<number | undefined> {
  const owner = await readOwner(disk, root);
  if (!owner || isAlive(owner)) return undefined;
  return (await disk.stat(root))?.isDirectory() && (await hasFence(disk, root)) ? owner.seen : undefined;
}

/** What marks the folder as a run's workspace goes last, so that the next run can finish a removal that was cut short. */
export async function removeWorkspace(disk: Disk, root: string): Promise<void> {
  for (const name of [LAYOUT.notes, ...((await disk.list(root).catch(absent)) ?? [])]) {
    if (name !== LAYOUT.owner && name !== ".git") await disk.remove(`${root}/${name}`);
  }
  await disk.remove(root);
}

/** One that cannot be removed, such as another user's, is no reason to stop a run. */
export async function removeExpired(disk: Disk, dir: string): Promise<void> {
  for (const name of await disk.listFolders(dir || "/").catch(() => [])) {
    const root = `${dir}/${name}`;
    const since = await abandonedSince(disk, root).catch(() => undefined);
    if (since !== undefined && Date.now() - since > EXPIRES_AFTER) await removeWorkspace(disk, root).catch(() => {});
  }
}
