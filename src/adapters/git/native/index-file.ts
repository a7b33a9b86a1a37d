import { createHash } from "node:crypto";
import { decodePath } from "../../../text/paths.ts";

/** What git noted of a file when it wrote it. */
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

const HEADER = 12;
const FIELD = { ctime: 0, mtime: 8, ino: 20, mode: 24, size: 36, path: 62 };
const CHECKSUM = 20;

/** Reads an index of version 2, which is what git writes with no config. The format is in `gitformat-index(5)`. */
export function* indexEntries(index: Buffer): Generator<IndexEntry> {
  if (index.readUInt32BE(4) !== 2) throw new Error("Git wrote its index in an unknown format.");
  const time = (at: number) => index.readUInt32BE(at) * 1000 + index.readUInt32BE(at + 4) / 1e6;
  for (let left = index.readUInt32BE(8), offset = HEADER; left > 0; left--) {
    const end = index.indexOf(0, offset + FIELD.path);
    const text = index.toString("utf8", offset + FIELD.path, end);
    yield {
      path: text.includes("\uFFFD") ? decodePath(index.subarray(offset + FIELD.path, end)) : text,
      mode: index.readUInt32BE(offset + FIELD.mode),
      ctimeMs: time(offset + FIELD.ctime),
      mtimeMs: time(offset + FIELD.mtime),
      ino: index.readUInt32BE(offset + FIELD.ino),
      size: index.readUInt32BE(offset + FIELD.size),
      offset,
    };
    offset += (end - offset + 8) & ~7;
  }
}

/** A copy of the index in which these entries match no file, so that git reads theirs again. */
export function withStale(index: Buffer, stale: readonly IndexEntry[]): Buffer {
  const copy = Buffer.from(index);
  for (const { offset } of stale) copy.fill(0, offset, offset + FIELD.mode).writeUInt32BE(0, offset + FIELD.size);
  const end = copy.length - CHECKSUM;
  createHash("sha1").update(copy.subarray(0, end)).digest().copy(copy, end);
  return copy;
}
