import type { PullRequestCommit, Remote } from "../../../ports/git-host.ts";
import { withClone } from "./clone.ts";
import type { PullFile } from "./pull-file.ts";

/** The commits that the head has and the base lacks, or lacked before the merge. */
export function ownCommits(pull: PullFile, remote: Remote, signal?: AbortSignal): Promise<PullRequestCommit[]> {
  const { headCommit: head, baseCommit, mergeCommit } = pull;
  // After a fast-forward, only the record tells where the base was.
  const before = mergeCommit && mergeCommit !== head ? `${mergeCommit}^` : baseCommit;
  return withClone({ remote, base: mergeCommit ?? baseCommit, head, fullHistory: true, signal }, async (clone) => {
    const options = ["-z", "--reverse", "--topo-order", "--no-show-signature", "--format=%H %P%n%B"];
    const entries = String(await clone.git("log", ...options, head, `^${before}`, "--")).split("\0");
    return entries.filter(Boolean).map((entry) => {
      const [ids = "", ...lines] = entry.split("\n");
      const [id = "", ...parents] = ids.split(" ");
      return { id, message: lines.join("\n").trim(), merge: parents.length > 1 };
    });
  });
}

/** Undefined unless it is open, and before git 2.38, which cannot try a merge without a checkout. */
export async function conflicts(pull: PullFile, remote: Remote, signal?: AbortSignal): Promise<boolean | undefined> {
  const { state, headCommit: head, baseCommit: base } = pull;
  if (state !== "open") return undefined;
  return withClone({ remote, base, head, signal }, async (clone) => {
    const { ok, stdout } = await clone.attempt("merge-tree", "--write-tree", "--no-messages", base, head);
    return /^[0-9a-f]{40}/.test(String(stdout)) ? !ok : undefined;
  });
}
