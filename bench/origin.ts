import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { generate } from "./generate.ts";
import { git } from "./git.ts";

export interface Settings {
  repository?: string;
  lines?: string[];
  rounds?: number;
}

/** The bare repository that a section measures on. It is always the benchmark's own, since runs push to it. */
export interface Origin {
  path: string;
  lines: Line[];
}

export interface Line {
  branch: string;
  tip: string;
  /** The one that the fix adds a line to. */
  file: string;
  /** How many files and symlinks a checkout has. */
  files: number;
}

export const scratch = mkdtempSync(join(tmpdir(), "everyline-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));

const prepared = new Map<string, Origin>();

/** A generated one has `count` lines, and `past` commits before the first of them leaves the trunk. */
export async function prepareOrigin({ repository, lines }: Settings, count = 5, past = 0): Promise<Origin> {
  const key = repository ?? `${count} ${past}`;
  if (!prepared.has(key)) {
    const path = join(scratch, `origin-${prepared.size}.git`);
    const branches = repository ? copy(repository, path, lines) : await generate(path, count, past);
    // As a git host keeps it: one pack with a bitmap, and no housekeeping during a push.
    const isPacked = repository && /^count: 0$.*^packs: 1$/ms.test(git(path, "count-objects", "-v"));
    if (!isPacked) git(path, "repack", "-a", "-d", "--write-bitmap-index", ...(repository ? [] : ["-f"]));
    git(path, "config", "receive.autoGc", "false");
    // The floor's `git archive` would leave files out.
    writeFileSync(join(path, "info/attributes"), "* -export-ignore\n");
    prepared.set(key, describe(path, branches));
  }
  return prepared.get(key);
}

function copy(repository: string, path: string, lines: string[] | undefined): string[] {
  // npm runs scripts from the package's folder, and says where the user was.
  const local = resolve(process.env.INIT_CWD ?? ".", repository);
  execFileSync("git", ["clone", "--quiet", "--bare", "--", existsSync(local) ? local : repository, path]);
  const all = git(path, "for-each-ref", "--sort=-committerdate", "--format=%(refname:strip=2)", "refs/heads").split(
    "\n",
  );
  const missing = lines?.filter((line) => !all.includes(line)) ?? [];
  if (missing.length > 0) throw new Error(`${repository} has no branch ${missing.join(", ")}.`);
  return lines ?? all.slice(0, 5);
}

function describe(path: string, branches: string[]): Origin {
  const listings = branches.map((branch) => git(path, "ls-tree", "-r", "-l", `refs/heads/${branch}`));
  const trees = listings.map((listing) =>
    [...listing.matchAll(/^100644 blob (\w+) +(\d+)\t([^"].*)$/gm)]
      .map(([, id, size, file]) => ({ id, size: Number(size), file }))
      .sort((a, b) => a.size - b.size),
  );
  const all = trees.flat();
  const megabytes = Math.round(all.reduce((sum, { size }) => sum + size, 0) / 1e6);
  const distinct = new Set(all.map(({ id }) => id)).size;
  console.log(`${branches.length} lines with ${all.length} plain files, ${distinct} distinct, ${megabytes} MB in all`);
  const lines = branches.map((branch, i) => ({
    branch,
    tip: git(path, "rev-parse", `refs/heads/${branch}`),
    file: trees[i][trees[i].length >> 1].file,
    files: listings[i].match(/^\d+ blob /gm).length,
  }));
  return { path, lines };
}
