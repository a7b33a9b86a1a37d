import type { CheckoutRequest } from "../../ports/git-engine.ts";
import type { Disk } from "./disk.ts";
import { type Origin, readOrigin } from "./origin.ts";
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

/** No repository can be at this path, and git's error shows it. */
const NO_PUSH = "/dev/null/only-everyline-pushes";

function configFor({ url }: Origin): string {
  const quoted = `"${url.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return `[remote "origin"]
\turl = ${quoted}
\tpushurl = ${NO_PUSH}
\tfetch = +refs/heads/*:refs/remotes/origin/*
[url "${NO_PUSH}"]
\tpushInsteadOf = ${quoted}
`;
}

/** Writes a checkout's disposable `.git`, all but the index. It borrows the store's objects, and shows its origin. */
export async function writeDotGit(
  disk: Disk,
  path: string,
  store: string,
  { commit, head, branches }: CheckoutRequest,
) {
  const shallow = await disk.readText(`${store}/shallow`);
  const origin = await readOrigin(disk, store);
  const refs = new Map(branches);
  if (head !== undefined) refs.set(head, commit);
  const files = {
    HEAD: head === undefined ? `${commit}\n` : `ref: refs/heads/${head}\n`,
    config: CONFIG + (origin ? configFor(origin) : ""),
    // Packed refs take one write, and keep `Main` apart from `main` on a disk that ignores case.
    "packed-refs": [
      ...[...refs].map(([name, id]) => `${id} refs/heads/${name}\n`),
      // A line is shown where the job found it, so that a check sees the same however far the line has moved since.
      ...(origin?.branches ?? []).map(([name, id]) => `${branches?.get(name) ?? id} refs/remotes/origin/${name}\n`),
      ...(origin?.tags ?? []).map(([name, id]) => `${id} refs/tags/${name}\n`),
    ].join(""),
    "objects/info/alternates": `${store}/objects\n`,
    ...(shallow && { shallow }),
  };
  for (const folder of ["objects/info", "refs/heads"]) await disk.makeFolders(`${path}/.git/${folder}`);
  await inParallel(Object.entries(files), ([name, text]) => disk.createFile(`${path}/.git/${name}`, text));
}
