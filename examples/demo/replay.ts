import { rename } from "node:fs/promises";
import { join } from "node:path";
import { scriptedAgent } from "everyline/testing";
import { execa } from "execa";
import type { PreparedCase } from "./cases.ts";

/**
 * Stands in for a model by replaying the maintainers' fixes. Its first turn makes the classic backporting mistake on
 * purpose, so that the gates have something to catch: it pastes the newest line's file into the oldest.
 */
export function replayAgent({ package: name, lines, implement, applyFix }: PreparedCase) {
  const fixed = lines.flatMap(({ branch, fix }) => (fix ? { branch, ...fix } : []));
  const [oldest, newest] = [fixed[0], fixed[fixed.length - 1]];
  const accounts = Object.fromEntries(
    lines.map(({ branch, before, fix }) => [
      branch,
      fix ? `${fix.summary} (Replayed from ${name} ${fix.release}.)` : `${name} ${before} does not have the bug.`,
    ]),
  );

  const agent = scriptedAgent({
    async implement({ checkouts }) {
      // The maintainers' fix replaces whatever the pick left in the folder.
      for (const { path, branch } of checkouts) await execa({ cwd: path })`git read-tree -u --reset ${branch}`;
      await implement({ checkouts });
      const path = checkouts.find(({ branch }) => branch === oldest.branch)?.path;
      if (!path) return accounts;
      await applyFix({ branch: newest.branch, path });
      await rename(join(path, newest.files[0]), join(path, oldest.files[0]));
      return { ...accounts, [oldest.branch]: `Pasted the file from ${newest.branch}.` };
    },
    async repair({ checkouts }) {
      await implement({ checkouts });
      return accounts;
    },
    review: () => {
      const verdict = { verdict: "approve", reason: "A replay approves the maintainers' fix unread." };
      return Object.fromEntries(lines.map(({ branch }) => [branch, verdict]));
    },
  });
  const notice = [
    `No model is used: where a pick is not enough, a script replays the maintainers' fixes. The checkouts, checks and pushes are real.`,
    `To show a repair, it first pastes the fixed file of ${newest.branch} into ${oldest.branch}.`,
  ].join("\n");
  return { agent, notice };
}
