import { setMaxListeners } from "node:events";
import { mkdir, realpath, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join, resolve, sep } from "node:path";
import pMap from "p-map";
import type { GitStore, GitWorkspace } from "../../../ports/git-engine.ts";
import { asEverylineError, cancelled, notAWorkspace } from "../failures.ts";
import { FENCE, folderName, LAYOUT } from "../layout.ts";
import { isRealFolder, namesIn, readText, removeTree } from "./disk.ts";
import type { FetchSettings } from "./fetch.ts";
import { readRecord, recordFolder } from "./folder.ts";
import { openStore } from "./store.ts";

export async function openWorkspace(
  name: string,
  { dir, ...settings }: FetchSettings & { dir: string },
  outer: AbortSignal | undefined,
): Promise<GitWorkspace> {
  if (outer?.aborted) throw cancelled();
  const root = await createRoot(dir, name);
  const ending = new AbortController();
  const end = () => ending.abort();
  // Every running git listens.
  setMaxListeners(0, ending.signal);
  if (outer?.aborted) end();
  outer?.addEventListener("abort", end);

  const running = new Set<Promise<unknown>>();
  function track<T>(work: () => Promise<T>): Promise<T> {
    const call = work().catch(asEverylineError);
    running.add(call);
    return call.finally(() => running.delete(call));
  }

  const stores = new Map<string, GitStore>();
  return {
    cwd: join(root, LAYOUT.cwd),
    readOnly: [join(root, LAYOUT.stores)],
    store(repository) {
      const store =
        stores.get(repository) ?? openStore(repository, { ...settings, root, signal: ending.signal, track });
      stores.set(repository, store);
      return store;
    },
    async close(keep = []) {
      outer?.removeEventListener("abort", end);
      end();
      // A git that is still writing would bring back what is being removed.
      await Promise.allSettled(running);
      await clear(root, keep).catch(asEverylineError);
    },
  };
}

async function createRoot(dir: string, name: string): Promise<string> {
  await mkdir(dir, { recursive: true });
  const root = join(await realpath(dir), folderName(name));
  // Closing removes the folder, so it must not be one that somebody else keeps under the same name.
  const fence = join(root, ".git");
  if ((await namesIn(root)).length === 0) {
    await mkdir(root, { recursive: true });
    await writeFile(fence, FENCE);
  } else if ((await readText(fence).catch(() => "")) !== FENCE) throw notAWorkspace(root);
  await Promise.all([LAYOUT.stores, LAYOUT.cwd].map((folder) => mkdir(join(root, folder), { recursive: true })));
  return root;
}

async function clear(root: string, keep: readonly string[]): Promise<void> {
  const kept: string[] = [];
  for (const path of keep.map((path) => resolve(path))) {
    const record = await readRecord({ root, path });
    if (record) kept.push(path, recordFolder({ root, path }), join(root, record.store), join(root, ".git"));
  }
  const remove = (paths: string[]) => pMap(paths, removeTree, { concurrency: Math.max(8, availableParallelism()) });
  // The checkouts are nearly all of the work, so they go side by side.
  const cwd = join(root, LAYOUT.cwd);
  if (await isRealFolder(cwd)) await remove(await allBut(cwd, kept));
  await remove(kept.length > 0 ? await allBut(root, kept) : [root]);
}

/** The topmost entries under `folder` that neither are nor hold a kept path. */
async function allBut(folder: string, kept: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (const path of (await namesIn(folder)).map((name) => join(folder, name))) {
    if (kept.includes(path)) continue;
    if (!kept.some((other) => other.startsWith(path + sep))) found.push(path);
    else if (await isRealFolder(path)) found.push(...(await allBut(path, kept)));
  }
  return found;
}
