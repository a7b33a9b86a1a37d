import { sha1 } from "@noble/hashes/legacy.js";
import { concatBytes, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";

export interface PackEntry {
  type: "commit" | "tree" | "blob";
  content: Uint8Array;
  /** An earlier version that the receiver has. */
  base?: { id: string; content: Uint8Array };
}

const TYPE = { commit: 1, tree: 2, blob: 3, delta: 7 };

/** A pack file. isomorphic-git writes no deltas, so with its packs a one-line fix to a large file uploads the file. */
export async function writePack<T>(items: readonly T[], load: (item: T) => Promise<PackEntry>): Promise<Uint8Array> {
  const header = concatBytes(utf8ToBytes("PACK"), new Uint8Array(8));
  new DataView(header.buffer).setUint32(4, 2);
  new DataView(header.buffer).setUint32(8, items.length);
  const parts: BlobPart[] = [header];
  for (const item of items) {
    const { type, content, base } = await load(item);
    const delta = base && deltaOf(base.content, content);
    const data = (delta ?? content) as Uint8Array<ArrayBuffer>;
    const [first = 0, ...rest] = varint(Math.floor(data.length / 16) * 128 + (data.length % 16));
    parts.push(
      Uint8Array.of(first | (TYPE[delta ? "delta" : type] << 4), ...rest, ...(delta ? hexToBytes(base.id) : [])),
    );
    parts.push(await new Response(new Blob([data]).stream().pipeThrough(new CompressionStream("deflate"))).blob());
  }
  const pack = new Uint8Array(await new Blob(parts).arrayBuffer());
  return concatBytes(pack, sha1(pack));
}

/** Copies the start and the end that the two share, and spells out the rest. Nothing where that saves too little. */
function deltaOf(base: Uint8Array, target: Uint8Array): Uint8Array | undefined {
  const most = Math.min(base.length, target.length);
  let start = 0;
  let end = 0;
  while (start < most && base[start] === target[start]) start++;
  while (start + end < most && base[base.length - 1 - end] === target[target.length - 1 - end]) end++;
  if (start + end < 256) return undefined;

  const middle = target.subarray(start, target.length - end);
  const before = [...varint(base.length), ...varint(target.length), ...copy(0, start)];
  const after = copy(base.length - end, end);
  const delta = new Uint8Array(before.length + middle.length + Math.ceil(middle.length / 127) + after.length);
  delta.set(before);
  for (let done = 0, at = before.length; done < middle.length; done += 127, at += 128) {
    delta[at] = Math.min(127, middle.length - done);
    delta.set(middle.subarray(done, done + 127), at + 1);
  }
  delta.set(after, delta.length - after.length);
  return delta;
}

function copy(offset: number, length: number): number[] {
  const bytes = (value: number, count: number) => Array.from({ length: count }, (_, i) => (value >>> (8 * i)) & 0xff);
  const size = Math.min(length, 0xffffff);
  return length ? [0xff, ...bytes(offset, 4), ...bytes(size, 3), ...copy(offset + size, length - size)] : [];
}

function varint(value: number): number[] {
  return value < 128 ? [value] : [128 + (value % 128), ...varint(Math.floor(value / 128))];
}
