import pLimit from "p-limit";
import type { GitStore, GitWorkspace } from "../../../ports/git-engine.ts";
import { asEverylineError, cancelled, notAWorkspace } from "../failures.ts";
import { FENCE, folderName, LAYOUT } from "../layout.ts";
import { absent, type Disk } from "./disk.ts";
import { inParallel } from "./parallel.ts";
import { readRecord, recordPath } from "./record.ts";
import { openStore, type StoreContext } from "./store.ts";

export async function openWorkspace(
  name: string,
  { dir, ...settings }: Pick<StoreContext, "disk" | "http" | "history"> & { dir: string },
  outer: AbortSignal | undefined,
): Promise<GitWorkspace> {
  if (outer?.aborted) throw cancelled();
  const { disk } = settings;
  const root = `${await disk.resolve(dir)}/${folderName(name)}`;
  await createRoot(disk, root);

  const closing = new AbortController();
  const running = new Set<Promise<unknown>>();
  const context: StoreContext = {
    ...settings,
    root,
    signal: outer ? AbortSignal.any([outer, closing.signal]) : closing.signal,
    fewFolders: pLimit(3),
    track(work) {
      const call = work().catch(asEverylineError);
      running.add(call);
      return call.finally(() => running.delete(call));
    },
  };

  const stores = new Map<string, GitStore>();
  return {
    cwd: `${root}/${LAYOUT.cwd}`,
    readOnly: [`${root}/${LAYOUT.stores}`],
    store: (repository) =>
      stores.get(repository) ?? (stores.set(repository, openStore(repository, context)).get(repository) as GitStore),
    async close(keep = []) {
      closing.abort();
      await Promise.allSettled(running);
      await clear(disk, root, keep).catch(asEverylineError);
    },
  };
}

async function createRoot(disk: Disk, root: string): Promise<void> {
  // Closing removes the folder, so it must not be one that somebody else keeps under the same name.
  const isEmpty = !(await disk.list(root).catch(absent))?.length;
  const fence = `${root}/.git`;
  if (isEmpty) await disk.replaceFile(fence, FENCE);
  else if (!(await disk.stat(fence))?.isFile() || (await disk.readText(fence)) !== FENCE) throw notAWorkspace(root);
  await disk.makeFolders(`${root}/${LAYOUT.stores}`);
  await disk.makeFolders(`${root}/${LAYOUT.cwd}`);
}

async function clear(disk: Disk, root: string, keep: readonly string[]): Promise<void> {
  const kept: string[] = [];
  for (const path of keep.map((path) => path.replace(/\/+$/, ""))) {
    const record = await readRecord({ disk, root, path });
    if (record) kept.push(path, recordPath({ disk, root, path }), `${root}/${record.store}`, `${root}/.git`);
  }
  async function prune(path: string): Promise<void> {
    if (kept.includes(path)) return;
    if (!kept.some((other) => other.startsWith(`${path}/`))) return disk.remove(path);
    if ((await disk.stat(path))?.isDirectory())
      await inParallel(await disk.list(path), (name) => prune(`${path}/${name}`), 4);
  }
  await prune(root);
}
