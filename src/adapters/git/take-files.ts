import picomatch from "picomatch/posix.js";
import type { Disk } from "./disk.ts";

/** Reads and deletes the regular files under `folder` that match a glob. */
export async function takeFiles(disk: Disk, folder: string, globs: readonly string[]): Promise<Uint8Array[]> {
  const matches = picomatch([...globs], { dot: true });
  const patterns = globs.map((glob) => glob.split("/"));
  // Only the folders that a glob can reach are entered, and `**` stays out of installed packages.
  const mayHoldMatches = (parts: string[]) =>
    patterns.some((pattern) => {
      const deep = pattern.findIndex((part) => part.includes("**"));
      if (deep < 0 || parts.length <= deep)
        return picomatch.isMatch(parts.join("/"), pattern.slice(0, parts.length).join("/"), { dot: true });
      return !["node_modules", ".git"].includes(parts.at(-1) as string);
    });

  async function takeFrom(above: string[]): Promise<Uint8Array[]> {
    const taken: Uint8Array[] = [];
    const here = [folder, ...above].join("/");
    for (const name of (await disk.list(here)).sort()) {
      const path = `${here}/${name}`;
      if (!matches([...above, name].join("/")) || !(await disk.stat(path))?.isFile()) continue;
      taken.push(await disk.read(path));
      await disk.remove(path);
    }
    for (const name of (await disk.listFolders(here)).sort()) {
      if (mayHoldMatches([...above, name])) taken.push(...(await takeFrom([...above, name])));
    }
    return taken;
  }
  return takeFrom([]);
}
