import { decodePath } from "../../../text/paths.ts";

/** What git noted of a file when it last wrote or staged it. */
export interface IndexEntry {
  path: string;
  mode: number;
  ctimeMs: number;
  mtimeMs: number;
  /** The low 32 bits, as of `size`. */
  ino: number;
  size: number;
  /** Where the entry starts in the index. */
  offset: number;
}

export const FIELD = { ctime: 0, mtime: 8, ino: 20, mode: 24, size: 36, id: 40, flags: 60, path: 62 };
export const SUBMODULE = 0o160000;
const HEADER = 12;
const HAS_MORE_FLAGS = 0x4000;

/** Reads an index of version 2, 3 or 4, as far as it is whole. The format is in `gitformat-index(5)`. */
export function* indexEntries(index: Uint8Array): Generator<IndexEntry> {
  const view = new DataView(index.buffer, index.byteOffset, index.length);
  const version = index.length < HEADER ? 0 : view.getUint32(4);
  if (version < 2 || version > 4) return;
  const time = (at: number) => view.getUint32(at) * 1000 + view.getUint32(at + 4) / 1e6;
  let name: Uint8Array = new Uint8Array();
  for (let left = view.getUint32(8), offset = HEADER; left > 0 && offset + FIELD.path < index.length; left--) {
    let start = offset + FIELD.path + (view.getUint16(offset + FIELD.flags) & HAS_MORE_FLAGS ? 2 : 0);
    // Version 4 first says how many bytes to drop from the end of the previous name.
    let dropped = -1;
    for (let more = version === 4; more; more = (index[start++] ?? 0) > 127) {
      dropped = (dropped + 1) * 128 + ((index[start] ?? 0) & 127);
    }
    const end = index.indexOf(0, start);
    if (end < 0) return;
    const rest = index.subarray(start, end);
    name = version === 4 ? Uint8Array.from([...name.subarray(0, name.length - dropped), ...rest]) : rest;
    if (name.length > 4096) return;
    yield {
      path: decodePath(name),
      mode: view.getUint32(offset + FIELD.mode),
      ctimeMs: time(offset + FIELD.ctime),
      mtimeMs: time(offset + FIELD.mtime),
      ino: view.getUint32(offset + FIELD.ino),
      size: view.getUint32(offset + FIELD.size),
      offset,
    };
    offset = version === 4 ? end + 1 : offset + ((end - offset + 8) & ~7);
  }
}

/**
 * Whether something was staged since the last checkout, reset or commit. The index's first extension caches its tree,
 * and staging marks the root of that as stale, by an entry count of -1. `last` is the index's last entry.
 */
export function hasStaged(index: Uint8Array, last: IndexEntry | undefined): boolean {
  const rest = new TextDecoder("latin1").decode(index.subarray(last ? last.offset + FIELD.path : HEADER));
  return /TREE.{4}\0-1 /s.test(rest);
}

export function idOf(index: Uint8Array, { offset }: IndexEntry): string {
  const bytes = index.subarray(offset + FIELD.id, offset + FIELD.flags);
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
