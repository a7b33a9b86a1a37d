import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { FileChange, Snapshot } from "../../../ports/git-engine.ts";
import { foldersAbove } from "../paths.ts";
import { copyIndex, entryAt, isRealFolder, namesIn, onDisk } from "./disk.ts";
import { parseChanges } from "./objects.ts";
import type { Repository } from "./repository.ts";
import { joinFields, splitFields } from "./run-git.ts";

export interface Checkout {
  repository: Repository;
  workTree: string;
  /** The private index, as the checkout left it. It is never written again. */
  index: string;
  tree: string;
}

/** Does what `git add --all` does, which itself would enter nested repositories and run their filters. */
export async function snapshot(checkout: Checkout, skip: readonly string[]): Promise<Snapshot> {
  const { repository, workTree } = checkout;
  const temp = await mkdtemp(`${checkout.index}-`);
  try {
    const { removed, written, nested } = await findChanges(checkout, skip, temp);
    if (removed.length + written.length === 0) return { tree: checkout.tree, nested };
    const index = join(temp, "index");
    await copyIndex(checkout.index, index);
    const update = async (flags: string[], paths: string[]) => {
      if (paths.length === 0) return;
      await repository.git(["update-index", ...flags, "-z", "--stdin"], { workTree, index, input: joinFields(paths) });
    };
    await update(["--force-remove"], removed);
    await update(["--add", "--replace"], written);
    return { tree: String(await repository.git(["write-tree"], { workTree, index })).trim(), nested };
  } finally {
    await rm(temp, { recursive: true, force: true });
  }
}

async function findChanges(checkout: Checkout, skip: readonly string[], temp: string) {
  const { repository, workTree, index } = checkout;
  const [changes, { untracked, submodules, hasAttributes }] = await Promise.all([
    repository.git(["diff-files", "-z", "--ignore-submodules=all"], { workTree, index }).then(parseChanges),
    listFiles(checkout, skip, temp),
  ]);
  const files = changes.filter(({ before }) => before?.mode !== "160000");
  const removed = files.filter(({ after }) => !after || after.mode === "160000").map(({ path }) => path);
  const edited = files.filter(({ after }) => after && after.mode !== "160000");
  const untouched = hasAttributes ? await findUntouched(checkout, edited, temp) : new Set();
  const written = [...edited.map(({ path }) => path), ...untracked].filter(
    (path) => !path.endsWith("/") && !untouched.has(path),
  );
  const nested = untracked.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));

  for (const path of submodules) {
    const place = join(workTree, path);
    if (await isRealFolder(place)) {
      if ((await namesIn(place)).length > 0) nested.push(path);
    } else {
      removed.push(path);
      if ((await isRealFolder(dirname(place))) && (await entryAt(place))) written.push(path);
    }
  }
  return { removed, written, nested: nested.sort() };
}

async function listFiles({ repository, workTree, index }: Checkout, skip: readonly string[], temp: string) {
  // The patterns only spare git the walk. A `.gitignore` outranks them, so the list is filtered as well.
  const excludes = join(temp, "excludes");
  const patterns = skip.filter((path) => !/[\r\n]/.test(path)).map((path) => `/${path.replace(/[\\*?[]/g, "\\$&")}/\n`);
  await writeFile(excludes, onDisk(patterns.join("")));
  // `--killed` adds a nested repository that has taken a tracked file's place.
  const args = ["ls-files", "-z", "-t", "--stage", "--others", "--killed", "--exclude-standard", "-X", excludes];
  const entries = splitFields(await repository.git(args, { workTree, index }));
  const skipped = new Set(skip);
  const untracked = new Set(entries.filter((entry) => !entry.startsWith("H ")).map((entry) => entry.slice(2)));
  return {
    untracked: [...untracked].filter((path) => !foldersAbove(path).some((folder) => skipped.has(folder))),
    submodules: entries.filter((entry) => entry.startsWith("H 160000")).map((entry) => entry.replace(/^.*?\t/, "")),
    hasAttributes: entries.some((entry) => entry.endsWith(".gitattributes")),
  };
}

/**
 * The files that are still as the checkout wrote them. Where a commit holds CRLF against its own attributes, git
 * calls such a file changed or not by the second in which it was written.
 */
async function findUntouched({ repository, workTree, index }: Checkout, edited: FileChange[], temp: string) {
  const paths = edited
    .filter(({ before, after }) => before?.mode === after?.mode && after?.mode !== "120000")
    .map(({ path }) => path);
  const untouched = new Set<string>();
  if (paths.length === 0) return untouched;
  const fresh = join(temp, "fresh");
  await mkdir(fresh);
  await repository.git(["checkout-index", "-z", "--stdin"], { workTree: fresh, index, input: joinFields(paths) });
  for (const path of paths) {
    const [was, is] = [join(fresh, path), join(workTree, path)];
    const now = await entryAt(is);
    if (!now?.isFile() || now.size !== (await entryAt(was))?.size) continue;
    if ((await readFile(onDisk(was))).equals(await readFile(onDisk(is)))) untouched.add(path);
  }
  return untouched;
}
