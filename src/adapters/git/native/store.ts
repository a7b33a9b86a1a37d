import { randomUUID } from "node:crypto";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import type { GitFolder, GitStore } from "../../../ports/git-engine.ts";
import { checkDirectory, folderName, LAYOUT } from "../layout.ts";
import { healingCache } from "./damage.ts";
import { entryAt } from "./disk.ts";
import { type FetchSettings, fetchInto } from "./fetch.ts";
import { checkOut, folderAt } from "./folder.ts";
import { objectsOf } from "./objects.ts";
import { push } from "./push.ts";
import { locate } from "./remote.ts";
import { repositoryAt } from "./repository.ts";

/** What a workspace lends to its stores. */
export interface StoreContext extends FetchSettings {
  root: string;
  signal: AbortSignal;
  /** Runs one of the port's calls, so that `close` can wait for it. */
  track<T>(work: () => Promise<T>): Promise<T>;
}

export function openStore(name: string, context: StoreContext): GitStore {
  const { root, signal, track } = context;
  const repository = repositoryAt(join(root, LAYOUT.stores, folderName(name)), signal);
  const objects = objectsOf(repository);
  const healCache = healingCache(context.cacheDir, repository.path);
  // Two shallow fetches at once fail on `shallow.lock`.
  const inTurn = pLimit(1);
  let created: Promise<void> | undefined;

  function method<A extends unknown[], R>(work: (...args: A) => Promise<R>): (...args: A) => Promise<R> {
    return (...args) =>
      track(async () => {
        created ??= create(repository.path, signal);
        await created;
        return work(...args).catch(healCache);
      });
  }

  function folder(path: string): GitFolder {
    const { snapshot, untrackedFolders, filters, remove } = folderAt(repository, { root, path });
    return {
      path,
      snapshot: method(snapshot),
      untrackedFolders: method(untrackedFolders),
      filters: method(filters),
      remove: () => track(remove),
    };
  }

  return {
    fetch: method((remote, { branches, commits = [], fullHistory = false }) =>
      inTurn(() => fetchInto(repository, objects, locate(remote), { branches, commits, fullHistory }, context)),
    ),
    push: method((remote, update) => push(repository, locate(remote), update)),
    checkout: method(async (request) => {
      const directory = checkDirectory(request.directory);
      const { tree } = await objects.readCommit(request.commit);
      const path = join(root, request.scratch ? join(LAYOUT.scratch, randomUUID()) : LAYOUT.cwd, directory);
      await checkOut(repository, { root, path }, request, tree);
      return folder(path);
    }),
    folder: (directory) => folder(join(root, LAYOUT.cwd, checkDirectory(directory))),
    readCommit: method(objects.readCommit),
    writeCommit: method(objects.writeCommit),
    log: method(objects.log),
    mergeBase: method(objects.mergeBase),
    compare: method(objects.compare),
    overlay: method(objects.overlay),
    readBlobs: method(objects.readBlobs),
    blobSizes: method(objects.blobSizes),
  };
}

/** By a rename, so that a kill leaves no half-made store for the next process. */
async function create(path: string, signal: AbortSignal): Promise<void> {
  if (await entryAt(path)) return;
  const draft = `${path}~${randomUUID()}`;
  await repositoryAt(draft, signal).git(["init", "--quiet", "--bare", "--template=", "--object-format=sha1"]);
  await rename(draft, path);
}
