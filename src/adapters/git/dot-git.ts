import type { CheckoutRequest } from "../../ports/git-engine.ts";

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

/** The folders of a checkout's disposable `.git`. */
export const DOT_GIT_FOLDERS = ["objects/info", "refs/heads"];

/** Its files by path, all but the index. It borrows the store's objects and names no remote. */
export function dotGitFiles(
  { commit, head, branches }: CheckoutRequest,
  store: { objects: string; shallow: string },
): Record<string, string> {
  const refs = new Map(branches);
  if (head !== undefined) refs.set(head, commit);
  return {
    HEAD: head === undefined ? `${commit}\n` : `ref: refs/heads/${head}\n`,
    config: CONFIG,
    // One file however many lines there are, and `Main` stays apart from `main` on any disk.
    "packed-refs": [...refs].map(([branch, id]) => `${id} refs/heads/${branch}\n`).join(""),
    "objects/info/alternates": `${store.objects}\n`,
    ...(store.shallow ? { shallow: store.shallow } : {}),
  };
}
