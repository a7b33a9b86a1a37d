import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import type { GuardSettings } from "./settings.ts";
import { stateFolders } from "./state.ts";

// An agent may trim a path or expand its `~`, and so write somewhere other than the place that was checked.
const AMBIGUOUS = /^[\s~]|\s$|\p{Cc}/u;
const LONGEST_PATH = 4096;

/** Whether writing to `path` changes a plain file inside the notes folder, and nothing else. */
export function isNote(path: unknown, cwd: unknown, { notes, state }: GuardSettings): boolean {
  if (typeof path !== "string" || path.length > LONGEST_PATH || AMBIGUOUS.test(path)) return false;
  const typed = isAbsolute(path) || typeof cwd !== "string" ? path : `${cwd}${sep}${path}`;
  if (!isAbsolute(typed)) return false;
  try {
    // After a symlink, `..` means one place to the system and another to an agent that tidies the path first.
    return [typed, resolve(typed)].every((reading) => {
      const file = join(realFolder(dirname(reading)), basename(reading));
      // A note must never overwrite the guard's state. Paths are compared in lower case, since some disks ignore case.
      const inState = stateFolders(state).some((folder) =>
        within(realFolder(folder).toLowerCase(), file.toLowerCase()),
      );
      const existing = lstatSync(file, { throwIfNoEntry: false });
      // A second hard link is another name for a file that may lie anywhere.
      const plain = !existing || (existing.isFile() && existing.nlink === 1);
      return within(realFolder(notes), dirname(file)) && !inState && plain;
    });
  } catch {
    // A dangling or looping link, or a folder that cannot be read: there is no telling where the write would land.
    return false;
  }
}

/** The folder with its symlinks followed. Its last parts need not exist yet. */
function realFolder(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  if (basename(path) === "..") throw new Error(`${path} climbs out of a folder that does not exist.`);
  return join(realFolder(dirname(path)), basename(path));
}

function within(folder: string, path: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}
