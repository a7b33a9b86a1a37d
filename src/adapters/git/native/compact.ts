import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Repository } from "../program/repository.ts";
import { namesIn } from "./disk.ts";
import { type Fetched, packsOf, REFS } from "./fetched.ts";

const PACK_LIMIT = 8;
const REF_LIMIT = 500;
/** Past this, uncompressing would cost more than seconds, or more disk than is reasonable. */
const UNCOMPRESS_LIMIT = 32_000_000;

/**
 * Repacks a store that is about to become the cache, if it is new there or has piled up packs or refs. It keeps only
 * what the `wanted` refs reach, so nothing may be using the store yet.
 */
export async function compact(
  repository: Repository,
  { refs, full }: Fetched,
  { wanted, isNew }: { wanted: readonly string[]; isNew: boolean },
): Promise<void> {
  const { path } = repository;
  const packs = (await namesIn(packsOf(path))).filter((name) => name.endsWith(".pack"));
  const sizes = await Promise.all(packs.map(async (name) => (await stat(join(packsOf(path), name))).size));
  const unwanted = Object.keys(refs).filter((name) => !wanted.includes(name));
  // Inflating is half of a checkout's cost, and would be paid again for each line, gate and run.
  const uncompress = !full && sizes.reduce((sum, size) => sum + size, 0) <= UNCOMPRESS_LIMIT;
  if (!(isNew && uncompress) && packs.length <= PACK_LIMIT && unwanted.length <= REF_LIMIT) return;

  await Promise.all(unwanted.map((name) => rm(join(path, REFS, name))));
  const repack = ["repack", "-a", "-d", "-n", "-q", "--no-write-bitmap-index"];
  await repository.git(uncompress ? ["-c", "pack.compression=0", ...repack, "-F", "--window=1"] : repack);
}
