import { sha1 } from "@noble/hashes/legacy.js";
import { hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import type { TreeEntry } from "../../../ports/git-engine.ts";
import { encodePath } from "../../../text/paths.ts";
import type { FileStats } from "../disk.ts";
import { inGitOrder } from "./tree-object.ts";

export interface IndexEntry extends TreeEntry {
  path: string;
  stats?: FileStats & { dev?: number; uid?: number; gid?: number };
}

/**
 * A version 2 index for git in the checkout. With each file's stats in it, git need not read the file.
 * isomorphic-git writes one only through its own `checkout` and `add`, or whole again for each `updateIndex`.
 */
export function formatIndex(entries: readonly IndexEntry[]): Uint8Array {
  const named = inGitOrder(entries, ({ path }) => path).map((entry) => ({ entry, name: encodePath(entry.path) }));
  const lengthOf = (name: Uint8Array) => (62 + name.length + 8) & ~7;
  const index = new Uint8Array(named.reduce((length, { name }) => length + lengthOf(name), 12 + 20));
  const view = new DataView(index.buffer);
  const time = (ms = 0) => [Math.floor(ms / 1000), Math.round((ms % 1000) * 1e6)];

  index.set(utf8ToBytes("DIRC"));
  view.setUint32(4, 2);
  view.setUint32(8, named.length);
  let at = 12;
  for (const { entry, name } of named) {
    const { ctimeMs, mtimeMs, dev, ino, uid, gid, size } = entry.stats ?? {};
    const fields = [...time(ctimeMs), ...time(mtimeMs), dev, ino, Number.parseInt(entry.mode, 8), uid, gid, size];
    for (const [i, value = 0] of fields.entries()) view.setUint32(at + 4 * i, value);
    index.set(hexToBytes(entry.id), at + 40);
    view.setUint16(at + 60, Math.min(name.length, 0xfff));
    index.set(name, at + 62);
    at += lengthOf(name);
  }
  index.set(sha1(index.subarray(0, at)), at);
  return index;
}
