import type { Checkout } from "../engine.ts";
import { nameClash } from "../failures.ts";
import type { Repository } from "../program/repository.ts";
import { splitFields } from "../program/run-git.ts";
import { entryAt } from "./disk.ts";

/** On a disk that ignores case, git writes `Makefile` over `makefile` without a word, and that would be published. */
export async function refuseNameClash({ git }: Repository, { path, record }: Checkout): Promise<void> {
  const ignoresCase = await entryAt(`${path}/.GIT`);
  if (!ignoresCase) return;
  const seen = new Set<string>();
  for (const name of splitFields(await git(["ls-tree", "-r", "-t", "-z", "--name-only", record.tree]))) {
    const folded = name.normalize().toLowerCase();
    if (seen.has(folded)) throw nameClash(name);
    seen.add(folded);
  }
}
