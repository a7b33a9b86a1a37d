import type { Conflict, GitStore, TreeEntry } from "../ports/git-engine.ts";

/** One file's contents on the three sides of a merge, and its mode after the merge. */
export interface Versions {
  base: Uint8Array;
  ours: Uint8Array;
  theirs: Uint8Array;
  mode: TreeEntry["mode"];
}

const isFile = (entry: TreeEntry | undefined): entry is TreeEntry => entry?.mode.startsWith("100") === true;

/** Gives nothing unless both sides have an ordinary file whose modes can be merged. A missing base counts as empty. */
export async function readVersions(
  store: Pick<GitStore, "readBlobs">,
  { base, ours, theirs }: Pick<Conflict, "base" | "ours" | "theirs">,
): Promise<Versions | undefined> {
  if (!isFile(ours) || !isFile(theirs) || (base ? !isFile(base) : ours.mode !== theirs.mode)) return undefined;
  const none = new Uint8Array();
  const [mine = none, other = none, old = none] = await store.readBlobs([
    ours.id,
    theirs.id,
    ...(base ? [base.id] : []),
  ]);
  return { base: old, ours: mine, theirs: other, mode: ours.mode === base?.mode ? theirs.mode : ours.mode };
}

/** Git takes a file for binary if there is a zero among its first 8,000 bytes. */
export const isBinary = (content: Uint8Array) => content.subarray(0, 8000).includes(0);

export const isText = ({ base, ours, theirs }: Versions) => ![base, ours, theirs].some(isBinary);
