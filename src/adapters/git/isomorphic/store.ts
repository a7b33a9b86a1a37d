import pLimit, { type LimitFunction } from "p-limit";
import { EverylineError } from "../../../errors.ts";
import type { CheckoutRequest, GitFolder, GitStore } from "../../../ports/git-engine.ts";
import { foldersAbove } from "../../../text/paths.ts";
import { formatCommit } from "../commit-object.ts";
import { cancelled, replaced } from "../failures.ts";
import { checkDirectory, folderName, LAYOUT } from "../layout.ts";
import { checkOut } from "./checkout.ts";
import { type Disk, randomName } from "./disk.ts";
import { fetchInto } from "./fetch.ts";
import { folderAt } from "./folder.ts";
import { log, mergeBase } from "./history.ts";
import type { Network } from "./http.ts";
import { openObjects } from "./objects.ts";
import { push } from "./push.ts";
import { connect } from "./remote.ts";
import { compare, overlay } from "./trees.ts";

/** What a workspace lends to its stores. */
export interface StoreContext extends Network {
  disk: Disk;
  root: string;
  history: number | "full";
  signal: AbortSignal;
  /** Bounds how many whole folders are in memory at once, however many lines there are. */
  fewFolders: LimitFunction;
  /** Runs one of the port's calls, so that `close` can wait for it. */
  track<T>(work: () => Promise<T>): Promise<T>;
}

export function openStore(name: string, context: StoreContext): GitStore {
  const { disk, root, history, signal, fewFolders, track } = context;
  const gitdir = `${root}/${LAYOUT.stores}/${folderName(name)}`;
  const objects = openObjects(disk, gitdir, signal);
  const oneFetch = pLimit(1);
  let created: Promise<void> | undefined;

  function method<A extends unknown[], R>(work: (...args: A) => Promise<R>): (...args: A) => Promise<R> {
    return (...args) =>
      track(async () => {
        if (signal.aborted) throw cancelled();
        created ??= disk.makeFolders(`${gitdir}/objects/pack`);
        await created;
        return work(...args);
      });
  }

  function folder(path: string): GitFolder {
    const { snapshot, untrackedFolders, filters, remove } = folderAt(objects, { disk, root, path }, signal);
    return {
      path,
      snapshot: method((options) => fewFolders(() => snapshot(options))),
      untrackedFolders: method(untrackedFolders),
      filters: method(filters),
      remove: () => track(remove),
    };
  }

  async function checkout(request: CheckoutRequest): Promise<GitFolder> {
    const parent = request.scratch ? `${LAYOUT.scratch}/${randomName()}` : LAYOUT.cwd;
    const path = `${root}/${parent}/${checkDirectory(request.directory)}`;
    for (const step of foldersAbove(path).filter((step) => step.length > root.length)) {
      await disk.makeFolders(step);
      if (!(await disk.stat(step))?.isDirectory()) throw replaced(step);
    }
    if (await disk.stat(path))
      throw new EverylineError("git-failed", `Cannot check out into ${path}: it already exists.`);
    await disk.createFolder(path);
    await checkOut(objects, gitdir, { disk, root, path }, request).catch(async (error) => {
      await disk.remove(path);
      throw error;
    });
    return folder(path);
  }

  async function eachBlob<T>(ids: readonly string[], take: (blob: Uint8Array) => T): Promise<T[]> {
    const results: T[] = [];
    for (const id of ids) results.push(take(await objects.readBlob(id)));
    return results;
  }

  return {
    fetch: method(async (remote, request) => {
      if (request.branches.length === 0 && !request.commits?.length) return new Map();
      return oneFetch(async () =>
        fetchInto({ disk, gitdir, objects }, await connect(context, remote, "git-upload-pack"), request, history),
      );
    }),
    push: method((remote, update) => push(objects, () => connect(context, remote, "git-receive-pack"), update)),
    checkout: method((request) => fewFolders(checkout, request)),
    folder: (directory) => folder(`${root}/${LAYOUT.cwd}/${checkDirectory(directory)}`),
    readCommit: method(objects.readCommit),
    writeCommit: method((commit) => objects.write("commit", formatCommit(commit, new Date()))),
    log: method((tip, base) => log(objects.readCommit, tip, base)),
    mergeBase: method((a, b) => mergeBase(objects.readCommit, a, b)),
    compare: method((from, to) => compare(objects, from, to)),
    overlay: method((tree, changes) => overlay(objects, tree, changes)),
    // Copies, since the caller may change them.
    readBlobs: method((ids) => eachBlob(ids, (blob) => new Uint8Array(blob))),
    blobSizes: method((ids) => eachBlob(ids, (blob) => blob.length)),
  };
}
