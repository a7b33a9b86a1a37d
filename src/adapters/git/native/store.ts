import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { rename } from "node:fs/promises";
import type { Primitives } from "../engine.ts";
import { push } from "../program/push.ts";
import { listRefs, locate } from "../program/remote.ts";
import { repositoryAt } from "../program/repository.ts";
import { healingCache } from "./damage.ts";
import { entryAt } from "./disk.ts";
import { type FetchSettings, fetchInto, fetchTags } from "./fetch.ts";
import { folderPrimitives } from "./folder.ts";
import { merge } from "./merge.ts";
import { refuseNameClash } from "./name-clash.ts";
import { objectsOf } from "./objects.ts";
import { tagSearch } from "./tag-search.ts";

export function primitivesAt(path: string, signal: AbortSignal, settings: FetchSettings): Primitives {
  // Every running git listens to the signal, and Node warns of a leak past ten listeners.
  setMaxListeners(0, signal);
  const repository = repositoryAt(path, signal);
  const objects = objectsOf(repository);
  const folders = folderPrimitives(repository);
  return {
    ...objects,
    ...folders,
    ...tagSearch(repository),
    writeFiles: (checkout) => refuseNameClash(repository, checkout).then(() => folders.writeFiles(checkout)),
    explain: healingCache(settings.cacheDir, path),
    fetch: (remote, request) => fetchInto(repository, objects, locate(remote), request, settings),
    urlOf: (remote) => locate(remote).url,
    listRefs: (remote) => listRefs(locate(remote), { gitDir: path, signal }),
    fetchTags: (remote, ids, onWarning) => fetchTags(repository, locate(remote), ids, { ...settings, onWarning }),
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
