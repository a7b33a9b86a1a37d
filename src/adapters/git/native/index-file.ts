import { createHash } from "node:crypto";
import { FIELD, type IndexEntry } from "../inspect/read-index.ts";

const CHECKSUM = 20;

/** A copy of the index in which these entries match no file, so that git reads theirs again. */
export function withStale(index: Buffer, stale: readonly IndexEntry[]): Buffer {
  const copy = Buffer.from(index);
  for (const { offset } of stale) copy.fill(0, offset, offset + FIELD.mode).writeUInt32BE(0, offset + FIELD.size);
  const end = copy.length - CHECKSUM;
  createHash("sha1").update(copy.subarray(0, end)).digest().copy(copy, end);
  return copy;
}
