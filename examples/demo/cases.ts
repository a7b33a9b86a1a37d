// Turns a case into a git repository with a branch per line. The packages are their authors' work: they are
// downloaded from the npm registry into .cache/ when needed, and none of their files is committed here.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, cp, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { devNull } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { type Case, cases } from "./case-data.ts";

export { cases };

const cache = fileURLToPath(new URL("../../.cache/cases", import.meta.url));
const checks = fileURLToPath(new URL("checks", import.meta.url));

/** Makes `dir/origin.git`, and gives all that a run on it needs. `repository` is its name on the git host. */
export async function prepareCase(id: string, dir: string, repository?: string) {
  const found = cases.find((each) => each.id === id || each.package === id);
  if (!found) throw new Error(`There is no case "${id}". Choose from ${cases.map((each) => each.id).join(", ")}.`);
  const { title, spec, lines, verify, reproduce } = found;
  const name = repository ?? `upstream/${found.package}`;
  const downloads = await cached(found);
  const origin = resolve(dir, "origin.git");
  await cp(join(downloads, "origin.git"), origin, { recursive: true, force: false, errorOnExist: true });

  /** Copies the maintainers' fixed files for `branch` into the folder at `path`. */
  async function applyFix({ branch, path }: { branch: string; path: string }) {
    const { release = "", files = [] } = lines.find((line) => line.branch === branch)?.fix ?? {};
    for (const file of files) await copyFile(join(downloads, release, file), join(path, file));
  }

  return {
    ...found,
    origin,
    /** One entry of `repositories`. */
    settings: {
      id: name,
      defaultBranch: defaultBranch(found),
      maintainedBranches: lines.map((line) => line.branch),
      newTasks: "maintained" as const,
      // Setup runs in every clean checkout, so the lines share one installation.
      checks: { ...(found.dependencies.length > 0 && { setup: 'ln -s "$DEPENDENCIES" node_modules' }), verify },
    },
    /** For `createTask`. */
    task: { id: found.id, title, spec, repository: name, reproduce },
    /** For `localShell({ env })`: the commands find their files through these. */
    env: { CHECKS: checks, DEPENDENCIES: join(downloads, "node_modules") },
    /** For `sandbox`: those files lie outside the checkouts. */
    sandbox: { read: [checks, join(downloads, "node_modules")].filter((path) => existsSync(path)) },
    applyFix,
    /** For `scriptedAgent`: replays the maintainers' fix on every line. */
    async implement({ checkouts }: { checkouts: { branch: string; path: string }[] }) {
      await Promise.all(checkouts.map(applyFix));
    },
  };
}

export type PreparedCase = Awaited<ReturnType<typeof prepareCase>>;

const defaultBranch = ({ lines }: Case) => lines.findLast((line) => line.fix)?.branch ?? "main";

/** The folder appears whole or not at all, so two processes may ask at once, and a kill leaves nothing half made. */
async function cached(found: Case) {
  const releases = found.lines.map(({ branch, before, fix }) => [branch, before, fix?.release]);
  const key = createHash("sha256").update(JSON.stringify([releases, found.dependencies]));
  const folder = join(cache, `${found.id}-${key.digest("hex").slice(0, 8)}`);
  if (existsSync(folder)) return folder;
  await mkdir(cache, { recursive: true });
  const draft = await mkdtemp(`${folder}.draft-`);
  try {
    await download(found, draft);
    await commitLines(found, draft);
    await rename(draft, folder).catch((error) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return folder;
}

async function download({ package: name, lines, dependencies }: Case, cwd: string) {
  const run = execa({ cwd });
  const versions = lines.flatMap(({ before, fix }) => (fix ? [before, fix.release] : [before]));
  await run`npm pack --prefix ${cwd} --ignore-scripts ${versions.map((version) => `${name}@${version}`)}`;
  for (const version of versions) {
    await mkdir(join(cwd, version));
    await run`tar -xzf ${name}-${version}.tgz -C ${version} --strip-components=1 --no-same-owner`;
  }
  if (dependencies.length > 0) await run`npm install --prefix ${cwd} --ignore-scripts --no-audit ${dependencies}`;
}

/** Each line is a child of the one before. A fixed author and date give the same commit ids on every machine. */
async function commitLines(found: Case, dir: string) {
  const env = {
    PATH: process.env.PATH,
    GIT_DIR: join(dir, "origin.git"),
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_DATE: "2024-01-01T00:00:00Z",
    GIT_COMMITTER_DATE: "2024-01-01T00:00:00Z",
  };
  const git = execa({ env, extendEnv: false });
  await git`git init --bare --template= --initial-branch=${defaultBranch(found)}`;
  let parent: string[] = [];
  for (const { branch, before } of found.lines) {
    // An index per line: npm gives every file the same time, which hides a same-size change from git.
    const cwd = join(dir, before);
    const staged = git({ cwd, env: { GIT_WORK_TREE: cwd, GIT_INDEX_FILE: `${cwd}.index` } });
    await staged`git add --all --force`;
    const tree = await staged`git write-tree`;
    const author = ["-c", "user.name=Fixture", "-c", "user.email=fixture@example.invalid"];
    const commit = await git`git ${author} commit-tree ${tree} ${parent} -m ${`${found.package} ${before}`}`;
    await git`git update-ref refs/heads/${branch} ${commit}`;
    parent = ["-p", commit.stdout];
  }
  await git`git repack -a -d`;
}
