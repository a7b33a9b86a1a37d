import { EverylineError } from "../../../errors.ts";
import type { MergeOptions, Remote } from "../../../ports/git-host.ts";
import { oneLine } from "../../../text/plain.ts";
import { push } from "../../git/program/push.ts";
import { remoteError } from "../../git/program/remote-error.ts";
import { type Clone, withClone } from "./clone.ts";
import type { PullFile } from "./pull-file.ts";
import type { StoredPull } from "./pull-folder.ts";

/** Merges a pull request that has just been brought up to date. Merging it again at the same head does nothing. */
export async function merge(stored: StoredPull, remote: Remote, options: MergeOptions): Promise<void> {
  const pull = stored.read();
  const { headCommit: head, baseCommit: base } = pull;
  if (head !== options.headCommit) throw refused(pull, `its head is at ${head}, not ${options.headCommit}`);
  if (pull.state === "merged") return;
  if (pull.state === "closed") throw refused(pull, "it is closed");
  if (pull.draft) throw refused(pull, "it is a draft");
  if (base !== (options.baseCommit ?? base)) throw refused(pull, `its base is at ${base}, not ${options.baseCommit}`);

  await withClone({ remote, base, head, fullHistory: true, signal: options.signal }, async (clone) => {
    const tree = await mergedTree(clone, pull, remote);
    const commit = await writeCommit(clone, pull, tree, options.method === "squash");
    const result = await push(clone.repository, remote, { branch: pull.base, commit, expected: base });
    if (result.status === "stale") throw refused(pull, "its base moved during the merge", !options.baseCommit);
    if (result.status === "refused") throw refused(pull, result.reason);
    stored.change({ state: "merged", headCommit: head, mergeCommit: commit });
  });
}

async function mergedTree(clone: Clone, pull: PullFile, remote: Remote): Promise<string> {
  const { headCommit: head, baseCommit: base } = pull;
  if (await clone.contains(head, base)) return `${head}^{tree}`;
  const { ok, stdout, stderr } = await clone.attempt(
    "merge-tree",
    "--write-tree",
    "--name-only",
    "--no-messages",
    base,
    head,
  );
  const [tree, ...conflicts] = String(stdout).trim().split("\n");
  if (ok && tree) return tree;
  if (tree) throw refused(pull, `it conflicts in ${conflicts.join(", ")}`);
  if (!stderr.startsWith("usage:")) throw remoteError(remote, stderr);
  throw new EverylineError("git-unsupported", "localHost needs git 2.38 or later to merge into a base that has moved.");
}

/** This host has no accounts, so the commit is made in the name of the head's author. */
async function writeCommit({ repository }: Clone, pull: PullFile, tree: string, squash: boolean): Promise<string> {
  const { headCommit: head, baseCommit: base } = pull;
  const git = async (args: string[], input?: string) => String(await repository.git(args, { input })).trim();
  const about = await git(["log", "-1", "--format=%P%n%an%n%ae%n%B", head]);
  const [headParents = "", name, email = "", ...lines] = about.split("\n");
  // A commit of everyline's that has the base as a parent holds the whole change, and replaces the attempts before it.
  // A person's merge of the base into the branch has the same parents, but not the trailer.
  const redone = headParents.includes(base) && lines.some((line) => line.startsWith("Everyline-Task: "));
  const commits = redone ? ["-1", head] : ["--reverse", "--no-merges", `${base}..${head}`];
  const message = squash
    ? await git(["log", "--format=%B", ...commits])
    : `Merge ${pull.head} into ${pull.base}\n\n${oneLine(pull.title)}`;
  const parents = (squash ? [base] : [base, head]).flatMap((parent) => ["-p", parent]);
  return git(["-c", `user.name=${name}`, "-c", `user.email=${email}`, "commit-tree", tree, ...parents], `${message}\n`);
}

function refused({ head, base }: PullFile, reason: string, retryable = false): EverylineError {
  return new EverylineError("merge-refused", `Cannot merge ${head} into ${base}: ${reason}.`, { retryable });
}
