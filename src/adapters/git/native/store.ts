import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { rename } from "node:fs/promises";
import type { Primitives } from "../engine.ts";
import { push } from "../program/push.ts";
import { locate } from "../program/remote.ts";
import { repositoryAt } from "../program/repository.ts";
import { healingCache } from "./damage.ts";
import { entryAt } from "./disk.ts";
import { type FetchSettings, fetchInto } from "./fetch.ts";
import { folderPrimitives } from "./folder.ts";
import { merge } from "./merge.ts";
import { objectsOf } from "./objects.ts";

export function primitivesAt(path: string, signal: AbortSignal, settings: FetchSettings): Primitives {
  // Every running git listens to the signal, and Node warns of a leak past ten listeners.
  setMaxListeners(0, signal);
  const repository = repositoryAt(path, signal);
  const objects = objectsOf(repository);
  return {
    ...objects,
    ...folderPrimitives(repository),
    explain: healingCache(settings.cacheDir, path),
    fetch: (remote, request) => fetchInto(repository, objects, locate(remote), request, settings),
    merge: (trees) => merge(repository, objects.writeCommit, trees),
    push: (remote, update) => push(repository, locate(remote), update),
    async create() {
      if (await entryAt(path)) return;
      // It is made under another name first, so that a kill leaves no half-made store for the next process.
      const draft = `${path}~${randomUUID()}`;
      await repositoryAt(draft, signal).git(["init", "--quiet", "--bare", "--template=", "--object-format=sha1"]);
      await rename(draft, path);
    },
  };
}
