import type { FilledSubmodule } from "../../../ports/git-engine.ts";
import type { Disk } from "../disk.ts";
import { writtenSince } from "./files.ts";
import { nestedGitDir } from "./git-dir.ts";
import { indexEntries, SUBMODULE } from "./read-index.ts";

const MAKES_A_COMMIT = /^(commit|cherry-pick|revert|am$|rebase \((?!start|finish|abort))/;

/** What has happened since `since` in the repository at `path`, if there is one. */
export async function readSubmodule(
  disk: Disk,
  top: string,
  path: string,
  since: number,
): Promise<FilledSubmodule | undefined> {
  const folder = `${top}/${path}`;
  const git = await nestedGitDir(disk, top, folder);
  const commit = await git.head();
  if (!commit) return undefined;
  const dates = await Promise.all(["HEAD", "logs/HEAD"].map(git.stat));
  const moved = dates.some((stats) => stats && stats.ctimeMs >= since);
  const isLocal = (await git.moves()).some(({ to, action }) => to === commit && MAKES_A_COMMIT.test(action));

  const written = await writtenSince(disk, folder, "", since);
  const tracked = [...indexEntries((await git.bytes("index")) ?? new Uint8Array())];
  const edited = tracked.filter(({ path, size, mtimeMs }) => {
    const now = written.get(path);
    return now && (now.size !== size || Math.abs(now.mtimeMs - mtimeMs) >= 1);
  });
  const names = new Set(tracked.map(({ path }) => path));
  const inner = tracked.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => `${path}/`);
  const added = [...written.keys()].filter((name) => !names.has(name) && !inner.some((sub) => name.startsWith(sub)));
  return {
    ...(moved && { movedTo: { commit, isLocal } }),
    edited: edited.map((entry) => `${path}/${entry.path}`),
    added: added.map((name) => `${path}/${name}`).sort(),
  };
}
