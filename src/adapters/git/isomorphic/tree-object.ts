import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import type { TreeEntry } from "../../../ports/git-engine.ts";
import { decodePath, encodePath } from "../../../text/paths.ts";
import { gitFailed } from "../failures.ts";

export const FOLDER = "40000";
export type Entry = TreeEntry | { mode: typeof FOLDER; id: string };
/** Entries by name. isomorphic-git's own trees rename what is not UTF-8. */
export type Tree = ReadonlyMap<string, Entry>;

export function parseTree(content: Uint8Array): Tree {
  const tree = new Map<string, Entry>();
  for (let at = 0; at < content.length; ) {
    const space = content.indexOf(32, at);
    const end = content.indexOf(0, space);
    if (space < 0 || end < 0 || end + 21 > content.length) throw gitFailed("A tree is damaged.");
    const name = decodePath(content.subarray(space + 1, end));
    if (tree.has(name)) throw gitFailed(`A tree holds ${JSON.stringify(name)} twice.`);
    const bits = content.subarray(at, space).reduce((value, digit) => value * 8 + digit - 48, 0);
    tree.set(name, { mode: modeOf(bits), id: bytesToHex(content.subarray(end + 1, end + 21)) });
    at = end + 21;
  }
  return tree;
}

/** Old repositories hold modes such as 100664 and 040000. */
function modeOf(bits: number): Entry["mode"] {
  const type = bits & 0o170000;
  if (type === 0o100000) return bits & 0o100 ? "100755" : "100644";
  return type === 0o040000 ? FOLDER : type === 0o120000 ? "120000" : "160000";
}

export function formatTree(tree: Tree): Uint8Array {
  const entries = inGitOrder([...tree], ([name, { mode }]) => (mode === FOLDER ? `${name}/` : name));
  return joinBytes(entries.flatMap(([name, { mode, id }]) => [encodePath(`${mode} ${name}\0`), hexToBytes(id)]));
}

/** A path with one character per byte. Git sorts and matches bytes, where JavaScript would use UTF-16 units. */
export function byteString(path: string): string {
  return /^\p{ASCII}*$/u.test(path) ? path : Array.from(encodePath(path), (byte) => String.fromCharCode(byte)).join("");
}

export function inGitOrder<T>(items: readonly T[], pathOf: (item: T) => string): T[] {
  const keyed = items.map((item) => ({ item, key: byteString(pathOf(item)) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}

/** Takes more parts than a call can have arguments. */
export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
