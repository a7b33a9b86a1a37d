import type { CheckoutRequest } from "../../ports/git-engine.ts";
import type { Disk } from "./disk.ts";
import { inParallel } from "./parallel.ts";

// Commits made here are thrown away, but an agent that commits its work should not fail for want of a name.
const CONFIG = `[core]
\trepositoryformatversion = 0
\tbare = false
\tautocrlf = false
\teol = lf
[gc]
\tauto = 0
[maintenance]
\tauto = false
[user]
\tname = everyline
\temail = everyline@localhost
`;

/** Writes a checkout's disposable `.git`, all but the index. It borrows the store's objects and names no remote. */
export async function writeDotGit(
  disk: Disk,
  path: string,
  store: string,
  { commit, head, branches }: CheckoutRequest,
) {
  const shallow = await disk.readText(`${store}/shallow`);
  const refs = new Map(branches);
  if (head !== undefined) refs.set(head, commit);
  const files = {
    HEAD: head === undefined ? `${commit}\n` : `ref: refs/heads/${head}\n`,
    config: CONFIG,
    // Packed refs take one write, and keep `Main` apart from `main` on a disk that ignores case.
    "packed-refs": [...refs].map(([branch, id]) => `${id} refs/heads/${branch}\n`).join(""),
    "objects/info/alternates": `${store}/objects\n`,
    ...(shallow && { shallow }),
  };
  for (const folder of ["objects/info", "refs/heads"]) await disk.makeFolders(`${path}/.git/${folder}`);
  await inParallel(Object.entries(files), ([name, text]) => disk.createFile(`${path}/.git/${name}`, text));
}
