import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConfig } from "../../src/cli/config/read-config.ts";
import { findHost } from "../../src/cli/init/find-host.ts";
import { proposeChecks, proposeLines } from "../../src/cli/init/propose.ts";
import { readAddress } from "../../src/cli/init/read-address.ts";
import { git, tempDir, tempRepository, writeFiles } from "../support/repository.ts";
import { everyline } from "./support.ts";

test.each([
  ["git@github.com:acme/widgets.git", { type: "github" }, "acme/widgets"],
  ["https://me:hunter2@github.com/acme/widgets/", { type: "github" }, "acme/widgets"],
  ["ssh://git@ssh.github.com:443/acme/widgets.git", { type: "github" }, "acme/widgets"],
  ["git@gitlab.com:acme/tools/widgets.git", { type: "gitlab" }, "acme/tools/widgets"],
  ["ssh://git@gitlab.example.com:2222/a/b.git", { type: "gitlab", baseUrl: "https://gitlab.example.com" }, "a/b"],
  ["http://gitea.example.com:3000/git/a/b.git", { type: "gitea", baseUrl: "http://gitea.example.com:3000/git" }, "a/b"],
  ["../widgets.git", { type: "local", dir: "../widgets-pulls", remotes: { widgets: "/srv/widgets.git" } }, "widgets"],
])("the remote %s tells its host", async (url, host, id) => {
  // With an aborted signal, nothing can be asked of a site.
  expect(await findHost(readAddress(url, "/srv/clone"), undefined, AbortSignal.abort())).toEqual({ host, id });
});

test("branches that are named like lines are proposed, and people's branches are not", () => {
  const lines = ["1.x", "v2", "release/3.9", "release/3.10", "4-0-stable", "branch-5.4", "REL_16_STABLE"];
  const others = ["17.x", "fix-412", "412-typo", "dependabot/npm/qs-6.1.0", "everyline/fix/1.x", "release/4.0-notes"];
  expect(proposeLines([...others, ...lines].sort(), "17.x")).toEqual(lines);
});

test.each([
  [{ "package.json": '{"scripts":{"test":"x"}}', "pnpm-lock.yaml": "" }, "pnpm test"],
  [{ "package.json": '{"scripts":{"test":"echo \\"Error: no test specified\\""}}', "go.mod": "" }, "go test ./..."],
  [{ Makefile: "all:\ncheck: all\n" }, "make check"],
  [{ "README.md": "" }, undefined],
])("the checks follow the files %#", (files, verify) => {
  const dir = tempDir();
  writeFiles(dir, files);
  expect(proposeChecks(dir)?.verify).toBe(verify);
});

test("init writes a file at the checkout's root that the commands read, and never overwrites it", async () => {
  const files = { "package.json": '{"scripts":{"test":"x"}}', "package-lock.json": "{}", "src/a.js": "" };
  const [origin, home] = [tempRepository({ trunk: files, "3.9": {}, "3.10": {}, topic: {} }), tempDir()];
  git(home, "clone", "--single-branch", origin.path, "clone");
  const [path, cwd] = [join(home, "clone/everyline.yaml"), join(home, "clone/src")];
  expect(await everyline(cwd, { HOME: home }, "init")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Lines: 3.9, 3.10"),
  });
  expect(readConfig(path).repositories).toEqual([
    {
      id: "origin",
      defaultBranch: "trunk",
      maintainedBranches: ["3.9", "3.10"],
      checks: { install: "npm ci", verify: "npm test" },
    },
  ]);
  expect((await everyline(cwd, { HOME: home }, "missing")).stdout).toBe("No fixes were found.");

  writeFiles(home, { "clone/everyline.yaml": "mine" });
  const again = await everyline(cwd, { HOME: home }, "init");
  expect([again.exitCode, again.stderr, readFileSync(path, "utf8")]).toEqual([
    1,
    expect.stringMatching(/already exists/),
    "mine",
  ]);
});
