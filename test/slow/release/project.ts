import { join } from "node:path";
import { tempDir, tempRepository, writeFiles } from "../../support/repository.ts";

export const REPOSITORY = "acme/widgets";
export const VERIFY = "sh check.sh";
const BASE = { "check.sh": 'for t in test/*.sh; do sh "$t" || exit 1; done\n', "test/base.sh": "true\n" };

/** Writes a file, and a test that fails without it. */
export function addFeature(path: string, name: string) {
  writeFiles(path, { [name]: `${name}\n`, [`test/${name}.sh`]: `test -f ${name}\n` });
}

/** A value as a host application reads it back from its database. */
export const stored = (value) => JSON.parse(JSON.stringify(value));

/** A real repository and the folders beside it, which the versions take turns to work on. */
export function project(lines: string[]) {
  const origin = tempRepository(Object.fromEntries(lines.map((line) => [line, BASE])));
  const dir = tempDir();
  return {
    origin,
    dir,
    repositories: [{ id: REPOSITORY, defaultBranch: lines[0], maintainedBranches: lines, checks: { verify: VERIFY } }],
    adapters: (version) => ({
      host: version.localHost({ dir: join(dir, "pulls"), remotes: { [REPOSITORY]: origin.path } }),
      git: version.nativeGit({ dir: join(dir, "work"), cacheDir: join(dir, "cache") }),
      shell: version.localShell(version.unconfined),
    }),
    tips: () => origin.git("for-each-ref", "refs/heads"),
    /** The files that agents and people have added to a branch, without their tests. */
    features: (branch: string) =>
      origin
        .git("ls-tree", "--name-only", branch)
        .split("\n")
        .filter((file) => file !== "check.sh" && file !== "test"),
  };
}
