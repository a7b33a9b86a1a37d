import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startGitea } from "../support/gitea.ts";
import { git, tempDir, tempRepository } from "../support/repository.ts";

test("with no git on the PATH, a task reads a reference, starts a line, is revised and is swept", async () => {
  const gitea = await startGitea();
  onTestFinished(gitea.stop);
  const origin = tempRepository({ main: {}, "1.x": { "sum.js": "bug 1\n" }, "2.x": { "sum.js": "bug 2\n" } });
  const fix = origin.commit("main", { "sum.js": "fixed\n" });
  origin.commit("main", { "sum.js": "rewritten since\n" });
  const [repository, dir] = [await gitea.createRepository("widgets", origin.path), tempDir()];

  const program = fileURLToPath(new URL("../git/isomorphic-lifecycle.ts", import.meta.url));
  const job = JSON.stringify({ baseUrl: gitea.url, token: gitea.token, repository, dir, fix });
  const env = { PATH: tempDir() };
  const { stdout } = await promisify(execFile)(process.execPath, ["--import=tsx", program, job], { env });
  const { first, revised, ...rest } = JSON.parse(stdout);

  expect(rest).toMatchObject({
    git: null,
    refusal: "reference-missing",
    swept: [{ status: "deleted" }, { status: "kept" }, { status: "kept" }],
  });
  const opened = [{ status: "opened" }, { status: "opened" }, { status: "opened", createdFrom: "2.x" }];
  expect([first.targets, revised.targets]).toMatchObject([opened, opened]);

  const clone = tempDir();
  git(clone, "clone", "--quiet", "--bare", gitea.gitUrl(repository), ".");
  git(clone, "fsck", "--strict");
  const [two, three] = ["everyline/fix/2.x", "everyline/fix/3.x"];
  expect(git(clone, "branch", "--format=%(refname:short)").split("\n")).toEqual([
    "1.x",
    "2.x",
    "3.x",
    two,
    three,
    "main",
  ]);
  expect(git(clone, "show", "1.x:sum.js", `${two}:sum.js`, `${two}:NOTE`, `${three}:sum.js`)).toBe(
    "fixed\nfixed\nnote\nfixed",
  );
  expect(git(clone, "rev-parse", `${two}^`, "3.x")).toBe(`${first.targets[1].commit}\n${origin.tip("2.x")}`);
  expect(readdirSync(dir)).toEqual([]);
});
