import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Remote } from "../../../ports/git-host.ts";
import { PATCH } from "../../git/program/patch.ts";
import { runRemote } from "../../git/program/remote.ts";
import { remoteError } from "../../git/program/remote-error.ts";
import { type Repository, repositoryAt } from "../../git/program/repository.ts";
import type { GitResult } from "../../git/program/run-git.ts";

/** A temporary bare copy of a remote. */
export interface Clone {
  repository: Repository;
  /** Runs git with access to the remote, from which it fetches the files that it turns out to need. */
  attempt(...args: string[]): Promise<GitResult>;
  git(...args: string[]): Promise<Buffer>;
  /** False too where either commit is gone. */
  contains(commit: string, ancestor: string): Promise<boolean>;
}

export interface CloneRequest {
  remote: Remote;
  base: string;
  head?: string;
  /** Without it, a head that is one commit on top of the base comes with no more history than that. */
  fullHistory?: boolean;
  signal?: AbortSignal;
}

/** Lends `work` a clone that holds the commits `base` and `head`. */
export async function withClone<T>(request: CloneRequest, work: (clone: Clone) => Promise<T>): Promise<T> {
  const { remote, base, head, signal = new AbortController().signal } = request;
  const gitDir = await mkdtemp(join(tmpdir(), "everyline-host-"));
  const repository = repositoryAt(gitDir, signal);
  const attempt: Clone["attempt"] = (...args) =>
    runRemote(remote, args, {
      gitDir,
      signal,
      config: [
        ["gc.auto", "0"],
        ["maintenance.auto", "false"],
      ],
    });
  const git: Clone["git"] = async (...args) => {
    const { ok, stdout, stderr } = await attempt(...args);
    if (!ok) throw remoteError(remote, stderr);
    return stdout;
  };
  const contains: Clone["contains"] = async (commit, ancestor) =>
    (await attempt("merge-base", "--is-ancestor", ancestor, commit)).ok;
  const fetch = (...depth: string[]) =>
    git(
      "fetch",
      "--quiet",
      "--no-tags",
      "--update-shallow",
      "--filter=blob:none",
      ...depth,
      "--",
      remote.url,
      base,
      head ?? base,
    );

  try {
    if (isAbsolute(remote.url)) {
      // This borrows the remote's objects, so it costs the same for a repository of any size.
      await git("clone", "--quiet", "--bare", "--shared", "--template=", "--", remote.url, gitDir);
    } else {
      await repository.git(["init", "--quiet", "--bare", "--template="]);
      if (request.fullHistory || !head) await fetch();
      else {
        await fetch("--depth=2");
        // This is how git itself spells `--unshallow`, which it refuses where the history is already whole.
        if (!(await contains(head, base))) await fetch("--depth=2147483647");
      }
    }
    return await work({ repository, attempt, git, contains });
  } finally {
    await rm(gitDir, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** What the head changes since it left the base. */
export function diffOf(clone: Clone, base: string, head: string): Promise<Buffer> {
  return clone.git("diff-tree", "-r", ...PATCH, "--merge-base", base, head);
}
