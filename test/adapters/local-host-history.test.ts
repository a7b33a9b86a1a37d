import { localHost } from "everyline/node";
import { expect, test } from "vitest";
import { tempDir, tempRepository } from "../support/repository.ts";

const repository = "acme/widgets";

async function opened(more = {}) {
  const origin = tempRepository({ main: { "a.txt": "a\n" }, fix: { "b.txt": "b\n" } });
  const commits = [origin.tip("fix"), origin.commit("fix", { "c.txt": "c\n" })];
  const host = localHost({ dir: tempDir(), remotes: { [repository]: origin.path } });
  const draft = { repository, head: "fix", base: "main", headCommit: commits[1], title: "Fix", body: "", ...more };
  return { origin, host, commits, pull: await host.openPullRequest(draft) };
}

test.each([
  ["a merge", ["-p", "main", "-p", "fix"]],
  ["a squash", ["-p", "main"]],
  ["a fast-forward", undefined],
])(
  "after %s by a person, it knows the commit that landed among later ones, and its own commits",
  async (_, parents) => {
    const { origin, host, commits, pull } = await opened();
    const mergeCommit = parents ? origin.git("commit-tree", "fix^{tree}", "-m", "Land", ...parents) : commits[1];
    origin.git("update-ref", "refs/heads/main", mergeCommit);
    for (const name of ["d", "e"]) origin.commit("main", { [name]: name });
    expect(await host.getPullRequest(pull)).toMatchObject({ state: "merged", mergeCommit });
    expect((await host.listCommits(pull)).map(({ id }) => id)).toEqual(commits);
  },
);

test("it tells a conflict, keeps assignees and a milestone, and warns of auto-merge", async () => {
  const kept = { assignees: ["someone"], milestone: "3.10" };
  const { origin, host, pull } = await opened({ ...kept, autoMerge: true });
  expect(pull.warnings).toEqual([expect.stringContaining("auto-merge")]);
  expect(await host.getPullRequest(pull)).toMatchObject({ ...kept, conflicts: false });
  origin.commit("main", { "b.txt": "other\n" });
  expect(await host.getPullRequest(pull)).toHaveProperty("conflicts", true);
  await expect(host.editComment(pull, { id: "../1", body: "" })).rejects.toThrow("no comment ../1");
});
