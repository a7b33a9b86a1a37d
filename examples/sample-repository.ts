// What the examples work on: a real repository whose lines have drifted apart, and a script in the model's place.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { scriptedAgent } from "everyline/testing";

/** `last()` is right on 1.x, and wrong on 2.x and 3.x. */
const LINES = {
  "1.x": "exports.last = function (list) { return list.slice(-1)[0]; };\n",
  "2.x": "exports.last = function (list) { return list[list.length]; };\n",
  "3.x": "exports.last = (list) => list.at(0);\n",
};

/** A new temporary folder, and the bare repository in it, with one file that differs from line to line. */
export function sampleRepository(file = "list.cjs", lines: Record<string, string> = LINES) {
  const dir = mkdtempSync(join(tmpdir(), "everyline-example-"));
  const cwd = join(dir, "seed");
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull };
  const author = ["-c", "user.name=Example", "-c", "user.email=example@example.invalid"];
  const git = (...args: string[]) => execFileSync("git", [...author, ...args], { cwd, env, stdio: "pipe" });
  mkdirSync(cwd);
  git("init");
  for (const [branch, source] of Object.entries(lines)) {
    git("checkout", "-b", branch);
    writeFileSync(join(cwd, file), source);
    git("add", ".");
    git("commit", "-m", `Start ${branch}`);
  }
  git("clone", "--bare", ".", "../origin.git");
  return { dir, url: join(dir, "origin.git") };
}

export const sampleSettings = {
  id: "acme/lists",
  defaultBranch: "3.x",
  maintainedBranches: Object.keys(LINES),
  checks: { verify: "node --check list.cjs" },
};

export const sampleTask = {
  id: "fix-last",
  title: "Make last() give the last item",
  spec: "last([1, 2]) must give 2.",
  repository: sampleSettings.id,
  targets: "maintained" as const,
  reproduce: `node -e 'assert.equal(require("./list.cjs").last([1, 2]), 2)'`,
};

export const sampleAgent = scriptedAgent({
  implement({ checkouts }) {
    for (const { path } of checkouts) {
      const file = join(path, "list.cjs");
      writeFileSync(
        file,
        readFileSync(file, "utf8").replace("list.length]", "list.length - 1]").replace("at(0)", "at(-1)"),
      );
    }
    return {
      "1.x": "It uses slice(-1), which is right.",
      "2.x": "The index was one past the end.",
      "3.x": "This line uses at(), and asked it for the first item.",
    };
  },
});
