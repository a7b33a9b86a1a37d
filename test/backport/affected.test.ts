import { readdirSync } from "node:fs";
import { checkAffected, createTask, planRun } from "everyline";
import { localShell, nativeGit } from "everyline/node";
import { memoryHost } from "everyline/testing";
import { expect, test } from "vitest";
import { tempDir, tempRepository } from "../support/repository.ts";

function scene(input) {
  const flip = `${tempDir()}/flip`;
  const origin = tempRepository({
    buggy: { "check.sh": "exit 1" },
    healthy: { "check.sh": "exit 0" },
    flaky: { "check.sh": `mkdir ${flip}` },
    broken: { "check.sh": "no-such-program" },
    unprepared: { "check.sh": "exit 1" },
  });
  const repositories = [{ id: "a/b", defaultBranch: "buggy", branchChecks: { unprepared: { setup: "exit 3" } } }];
  const plan = planRun(
    createTask({ id: "x", title: "X", spec: "X.", repository: "a/b", ...input }, repositories),
    repositories,
  );
  const dir = tempDir();
  const host = memoryHost({ remotes: { "a/b": origin.path } });
  return { origin, dir, plan, options: { host, git: nativeGit({ dir }), shell: localShell({ sandbox: false }) } };
}

test("tells which lines have the bug, says where it cannot tell, and changes nothing", async () => {
  const targets = ["buggy", "healthy", "flaky", "broken", "unprepared", "gone"].map((branch) => ({ branch }));
  const { origin, dir, plan, options } = scene({
    reproduce: "sh check.sh",
    targets: [...targets, { branch: "new", createFrom: "buggy" }],
  });
  const before = origin.git("for-each-ref");
  const lines = await checkAffected(plan, options);
  expect(lines.map(({ branch, affected, reason }) => [branch, affected ?? reason])).toEqual([
    ["buggy", true],
    ["healthy", false],
    ["flaky", expect.stringContaining("flaky")],
    ["broken", expect.stringContaining("is broken")],
    ["unprepared", expect.stringContaining("Preparing the checkout failed")],
    ["gone", "a/b has no branch gone."],
    ["new", true],
  ]);
  expect([origin.git("for-each-ref"), options.host.pullRequests, readdirSync(dir)]).toEqual([before, [], []]);
});

test("needs a reproduce command and a shell", async () => {
  const { plan, options } = scene({});
  await expect(checkAffected(plan, options)).rejects.toThrow("reproduce: is required");
  const withCommand = scene({ reproduce: "true" }).plan;
  await expect(checkAffected(withCommand, { ...options, shell: undefined })).rejects.toMatchObject({
    code: "shell-missing",
  });
});
