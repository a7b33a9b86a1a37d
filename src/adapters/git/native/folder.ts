import { mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { EverylineError } from "../../../errors.ts";
import type { CheckoutRequest, GitFolder } from "../../../ports/git-engine.ts";
import { digest } from "../../../text/digest.ts";
import { DOT_GIT_FOLDERS, dotGitFiles } from "../dot-git.ts";
import { replaced } from "../failures.ts";
import { LAYOUT } from "../layout.ts";
import { copyIndex, entryAt, ifAbsent, isRealFolder, readText, removeTree } from "./disk.ts";
import type { Repository } from "./repository.ts";
import { joinFields, splitFields } from "./run-git.ts";
import { type Checkout, snapshot } from "./snapshot.ts";

/** A checkout's path, in the workspace at `root`. */
export interface Place {
  root: string;
  path: string;
}

/** The folder with a checkout's private index and its record. */
export function recordFolder({ root, path }: Place): string {
  return join(root, LAYOUT.records, digest(relative(root, path), 24));
}

function recordFile(place: Place): string {
  return join(recordFolder(place), "record.json");
}

/** `store` is relative to the workspace. */
export async function readRecord(place: Place): Promise<{ store: string; tree: string } | undefined> {
  return readFile(recordFile(place), "utf8").then(JSON.parse, ifAbsent(undefined));
}

export async function checkOut(repository: Repository, place: Place, request: CheckoutRequest, tree: string) {
  const { root, path } = place;
  const record = recordFolder(place);
  const index = join(record, "index");
  await mkdir(dirname(path), { recursive: true });
  if (!(await isRealFolder(dirname(path)))) throw replaced(dirname(path));
  if (await entryAt(path)) throw new EverylineError("git-failed", `Cannot check out into ${path}: it already exists.`);
  await rm(record, { recursive: true, force: true });
  await Promise.all([mkdir(path), mkdir(record, { recursive: true })]);

  await repository.git(["read-tree", "--reset", "-u", tree], { workTree: path, index });

  const dotGit = join(path, ".git");
  const store = {
    objects: join(repository.path, "objects"),
    shallow: await readText(join(repository.path, "shallow")),
  };
  await Promise.all(DOT_GIT_FOLDERS.map((folder) => mkdir(join(dotGit, folder), { recursive: true })));
  await Promise.all([
    ...Object.entries(dotGitFiles(request, store)).map(([name, text]) => writeFile(join(dotGit, name), text)),
    copyIndex(index, join(dotGit, "index")),
  ]);
  await writeFile(recordFile(place), JSON.stringify({ store: relative(root, repository.path), tree }));
}

export function folderAt(repository: Repository, place: Place): GitFolder {
  const { path } = place;

  async function open(): Promise<Checkout> {
    const record = await readRecord(place);
    if (!record) throw new EverylineError("git-failed", `Nothing was checked out at ${path}.`);
    if (!(await isRealFolder(path))) throw replaced(path);
    const { mtimeMs: since } = await stat(recordFile(place));
    return { repository, workTree: path, index: join(recordFolder(place), "index"), tree: record.tree, since };
  }

  return {
    path,
    snapshot: async ({ skip = [] } = {}) => snapshot(await open(), skip),

    async untrackedFolders() {
      // `--killed` adds a folder that has taken a tracked file's place.
      const listed = await repository.git(["ls-files", "-z", "--others", "--killed", "--directory"], await open());
      const folders = splitFields(listed).filter((entry) => entry.endsWith("/"));
      return [...new Set(folders)].map((folder) => folder.slice(0, -1)).sort();
    },

    async filters(paths) {
      if (paths.length === 0) return new Map();
      const { workTree } = await open();
      const call = { workTree, input: joinFields(paths) };
      const fields = splitFields(await repository.git(["check-attr", "-z", "--stdin", "filter"], call));
      const states = paths.map((path, i) => [path, fields[i * 3 + 2] as string] as const);
      return new Map(states.filter(([, state]) => !["unspecified", "unset", "set"].includes(state)));
    },

    async remove() {
      // Behind a symlink, the same name is somebody else's folder.
      if (await isRealFolder(dirname(path))) await removeTree(path);
      await rm(recordFolder(place), { recursive: true, force: true });
    },
  };
}
