import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { type ErrorCode, EverylineError } from "../../../errors.ts";
import { evict } from "./cache.ts";
import { namesIn } from "./disk.ts";
import { PACK_FILE, packsOf } from "./fetched.ts";

/** How damage shows: git cannot read an object, cannot find it, or breaks off a transfer. */
const SYMPTOMS: ErrorCode[] = ["git-failed", "reference-missing", "remote-unreachable"];
const CHECKSUM = 20;

/**
 * For `catch` on a store's calls: where a damaged pack is to blame, takes it out of the cache, so that a retry works.
 * Git words damage in many ways, so this goes by checksums. That reads every pack, and so waits for a failure.
 */
export function healingCache(cacheDir: string | undefined, store: string): (cause: unknown) => Promise<never> {
  let checking: Promise<boolean> | undefined;
  return async (cause) => {
    if (!cacheDir || !(cause instanceof EverylineError) || !SYMPTOMS.includes(cause.code)) throw cause;
    // The checkouts of all lines fail together.
    checking ??= evictDamaged(cacheDir, store).finally(() => {
      checking = undefined;
    });
    if (!(await checking.catch(() => false))) throw cause;
    const message = `A pack in the cache at ${cacheDir} was damaged, and has been dropped. Run again to download it anew.`;
    throw new EverylineError("git-failed", message, { retryable: true, cause });
  };
}

async function evictDamaged(cacheDir: string, store: string): Promise<boolean> {
  let found = false;
  for (const name of (await namesIn(packsOf(store))).filter((name) => PACK_FILE.test(name))) {
    if (await isIntact(join(packsOf(store), name))) continue;
    await evict(cacheDir, name);
    found = true;
  }
  return found;
}

/** A pack and its index each end with the SHA-1 of all that comes before. */
async function isIntact(path: string): Promise<boolean> {
  const start = (await stat(path)).size - CHECKSUM;
  if (start <= 0) return false;
  const hash = createHash("sha1");
  for await (const chunk of createReadStream(path, { end: start - 1 })) hash.update(chunk);
  return hash.digest().equals(await buffer(createReadStream(path, { start })));
}
