import { randomUUID } from "node:crypto";
import { copyFile, link, mkdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../../../errors.ts";
import { digest } from "../../../text/digest.ts";
import { entryAt, namesIn } from "./disk.ts";
import { type Fetched, PACK_FILE, packsOf, readFetched, writeFetched } from "./fetched.ts";

// A cache entry holds editions: folders of packs that appear by a rename and never change. A run hard-links the
// newest into its own store, so there is no lock, and no store depends on the cache once it is filled.

interface Manifest extends Fetched {
  /** Pack files and their indexes, with their sizes. */
  files: Record<string, number>;
}

const ENTRY = /^v1-[0-9a-f]{24}$/;
const EDITION = /^\d{15}-/;
const HOUR = 3_600_000;
const UNUSED_LIMIT = 30 * 24 * HOUR;

export function cacheEntry(cacheDir: string, url: string, history: number | "full"): string {
  return join(cacheDir, `v1-${digest(`${history} ${url}`, 24)}`);
}

/** The cache only saves time, so a run goes on without it. The error's code is given, as its paths would differ each time. */
export function warningOf(error: unknown): string {
  const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
  return `The cacheDir could not be used (${cause}), so runs download more than they need. Check that it is a writable folder with free space.`;
}

/** Fills an empty store from the newest edition that is whole, if there is one. */
export async function restore(entry: string, store: string): Promise<void> {
  const editions = (await namesIn(entry)).filter((name) => EDITION.test(name)).sort();
  for (const edition of editions.reverse()) {
    const manifest = await linkEdition(join(entry, edition), packsOf(store));
    if (!manifest) continue;
    await writeFetched(store, manifest);
    return utimes(entry, new Date(), new Date()).catch(() => {});
  }
}

async function linkEdition(edition: string, packs: string): Promise<Manifest | undefined> {
  try {
    const manifest: Manifest = JSON.parse(await readFile(join(edition, "manifest.json"), "utf8"));
    for (const [name, size] of Object.entries(manifest.files)) {
      if ((await share(join(edition, name), join(packs, name))) !== size) throw new Error(`${name} is damaged.`);
    }
    return manifest;
  } catch {
    // Another run is removing it, or it is damaged. Either way the remote has everything.
    for (const name of await namesIn(packs)) await rm(join(packs, name));
    return undefined;
  }
}

/** Makes the store's packs the newest edition, and clears away what that outdates. */
export async function publish(entry: string, store: string): Promise<void> {
  // Loose objects are the run's own work. They stay private, and what was fetched since may build on them.
  if ((await namesIn(join(store, "objects"))).some((name) => name.length === 2)) return;
  const draft = join(entry, `draft-${randomUUID()}`);
  await mkdir(draft, { recursive: true });
  const edition = `${String(Date.now()).padStart(15, "0")}-${randomUUID()}`;
  try {
    const manifest: Manifest = { ...(await readFetched(store)), files: {} };
    for (const name of await namesIn(packsOf(store))) {
      if (PACK_FILE.test(name)) manifest.files[name] = await share(join(packsOf(store), name), join(draft, name));
    }
    await writeFile(join(draft, "manifest.json"), JSON.stringify(manifest));
    await rename(draft, join(entry, edition));
  } finally {
    // Half a copy would keep a full disk full.
    await rm(draft, { recursive: true, force: true });
  }

  await removeFrom(entry, (name, age) => (EDITION.test(name) ? name < edition : age > HOUR));
  await removeFrom(dirname(entry), (name, age) => ENTRY.test(name) && age > UNUSED_LIMIT);
}

/** Removes every edition that holds this pack file or index. */
export async function evict(cacheDir: string, file: string): Promise<void> {
  for (const entry of (await namesIn(cacheDir)).filter((name) => ENTRY.test(name))) {
    for (const edition of (await namesIn(join(cacheDir, entry))).map((name) => join(cacheDir, entry, name))) {
      if (await entryAt(join(edition, file))) await rm(edition, { recursive: true, force: true });
    }
  }
}

async function removeFrom(folder: string, isOutdated: (name: string, age: number) => boolean): Promise<void> {
  for (const name of await namesIn(folder)) {
    const found = await entryAt(join(folder, name));
    if (found && isOutdated(name, Date.now() - found.mtimeMs))
      await rm(join(folder, name), { recursive: true, force: true });
  }
}

/** Gives the file's size. A hard link cannot cross file systems. */
async function share(from: string, to: string): Promise<number> {
  await link(from, to).catch(() => copyFile(from, to));
  return (await stat(to)).size;
}
