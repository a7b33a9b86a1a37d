import { join, resolve } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { tempDir, tempRepository, writeFiles } from "../../support/repository.ts";
import { folderWith } from "./support.ts";

/** Hands in a card on a board whose `verify` needs a file outside the checkout, and tells what the command said. */
async function handIn(...flags: string[]) {
  const cwd = folderWith({ "checks/check.sh": 'for t in test/*.sh; do sh "$t" || exit 1; done' });
  const dir = join(tempDir(), "board");
  const board = (args: string[], options = {}) =>
    execaNode(resolve("dist/cli.js"), ["board", "--dir", dir, "--as", "w1", ...args], { all: true, ...options });
  const origin = tempRepository({ main: { "test/base.sh": "true" } });
  await board(
    ["init", "--repository", origin.path, "--base", "main", "--verify", `sh ${cwd}/checks/check.sh`, ...flags],
    { cwd },
  );
  await board(["join", "--role", "worker"]);
  await board(["add", "--id", "a", "--title", "A", "--spec", "Add a."]);
  await board(["claim", "a"]);
  const { path, reason } = JSON.parse((await board(["checkout", "a", "--json"], { reject: false })).stdout);
  if (!path) return reason;
  writeFiles(path, { a: "", "test/a.sh": "test -f a" });
  return (await board(["hand-in", "a"], { reject: false })).all;
}

test("the board's checks are confined, unless init says otherwise", async () => {
  await expect(handIn()).rejects.toThrow(/The sandbox does not show \S+check\.sh/);
  expect(await handIn("--read", "checks")).toContain("a is handed in");
  expect(await handIn("--no-sandbox")).toContain("a is handed in");
});

test("init refuses sandbox settings that cannot be meant", async () => {
  await expect(handIn("--no-sandbox", "--read", "checks")).rejects.toThrow("--no-sandbox cannot go with");
  await expect(handIn("--network", "https://example.test")).rejects.toThrow("network[0]: must be");
});
