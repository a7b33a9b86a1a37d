import { bytesToHex } from "@noble/hashes/utils.js";
import type { Commit, FileChange, GitFolder } from "../ports/git-engine.ts";

/** What a folder's `.git` shows of how files came to be there. */
export interface GitTraces {
  /** Whether a merge or a reset has run. */
  hasMerged: boolean;
  hasVisited(commit: string): boolean;
  hasPicked(commit: Commit): boolean;
  /** Whether the index holds the new version of one of the files. */
  hasStaged(files: readonly FileChange[]): Promise<boolean>;
}

export async function readTraces(folder: GitFolder): Promise<GitTraces> {
  const text = async (name: string) => new TextDecoder().decode(await folder.readGitFile?.(name));
  const [log, original, prepared] = await Promise.all([text("logs/HEAD"), text("ORIG_HEAD"), text("MERGE_MSG")]);
  // A pick leaves only its subject: in the log, or in the message that git prepares while it is not committed.
  const committed = [...log.matchAll(/\t(?:cherry-pick|commit(?: \(cherry-pick\))?): (.*)/g)];
  const subjects = [...committed.map(([, subject]) => subject), prepared.split("\n")[0]];
  return {
    hasMerged: original !== "",
    hasVisited: (commit) => log.includes(` ${commit} `),
    hasPicked: ({ message }) => subjects.includes(message.split("\n")[0]),
    async hasStaged(files) {
      const index = bytesToHex((await folder.readGitFile?.("index")) ?? new Uint8Array());
      return files.some(({ after }) => after && index.includes(after.id));
    },
  };
}
