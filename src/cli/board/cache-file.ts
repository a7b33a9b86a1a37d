import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";

/**
 * A file that only saves time. It ends in a checksum that starts from `key`, the sum of all that it was made from, so
 * one that is stale, damaged or half written is as good as none.
 */
export function cacheFile(path: string, key: number) {
  const sumOf = (data: Buffer) => Buffer.from(Uint32Array.of(crc32(data, key)).buffer);
  return {
    read(): Buffer | undefined {
      try {
        const bytes = readFileSync(path);
        const data = bytes.subarray(0, -4);
        return sumOf(data).equals(bytes.subarray(-4)) ? data : undefined;
      } catch {
        return undefined;
      }
    },
    write(data: Buffer): void {
      try {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
        writeFileSync(path, Buffer.concat([data, sumOf(data)]));
      } catch {
        // As in a sandbox that may not write there. The next run is only slower.
      }
    },
  };
}
