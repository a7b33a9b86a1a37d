import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** Content by path. `null` deletes a file; an object gives a mode, such as 120000 for a symlink. */
export type Files = Record<string, string | null | { mode: string; content: string }>;

export const gitEnv = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Fixture",
  GIT_AUTHOR_EMAIL: "fixture@example.invalid",
  GIT_COMMITTER_NAME: "Fixture",
  GIT_COMMITTER_EMAIL: "fixture@example.invalid",
};

export function git(cwd: string, ...args: string[]) {
  return execFileSync("git", args, { cwd, env: gitEnv, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** A folder that is removed when the current test ends. */
export function tempDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "everyline-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  return dir;
}

export function writeFiles(dir: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

/** A real bare repository whose lines share one root commit. The first line is its default branch. */
export function tempRepository(lines: Record<string, Files>, path = join(tempDir(), "origin.git")) {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const entry = ([name, file]: [string, Files[string]]) => {
    if (file === null) return `D ${JSON.stringify(name)}\n`;
    const { mode, content } = typeof file === "string" ? { mode: "100644", content: file } : file;
    if (mode === "160000") return `M ${mode} ${content} ${JSON.stringify(name)}\n`;
    return `M ${mode} inline ${JSON.stringify(name)}\n${data(content)}`;
  };
  const commitOn = (branch: string, message: string, from: string | undefined, files: Files) =>
    `commit refs/heads/${branch}\ncommitter Fixture <fixture@example.invalid> 1700000000 +0000\n${data(message)}` +
    `${from ? `from ${from}\n` : ""}${Object.entries(files).map(entry).join("")}\n`;
  const load = (input: string) => execFileSync("git", ["fast-import", "--quiet"], { cwd: path, env: gitEnv, input });

  mkdirSync(path, { recursive: true });
  git(path, "init", "--quiet", "--bare", "--template=", `--initial-branch=${Object.keys(lines)[0] ?? "main"}`);
  const history = ([branch, files]: [string, Files]) =>
    commitOn(branch, "Root", undefined, {}) + commitOn(branch, `Start ${branch}`, undefined, files);
  load(Object.entries(lines).map(history).join(""));

  const tip = (branch: string) => git(path, "rev-parse", `refs/heads/${branch}`);
  return {
    path,
    tip,
    git: (...args: string[]) => git(path, ...args),
    branches: () => git(path, "for-each-ref", "--format=%(refname:strip=2)", "refs/heads").split("\n").filter(Boolean),
    read: (branch: string, file: string) =>
      execFileSync("git", ["show", `refs/heads/${branch}:${file}`], { cwd: path, env: gitEnv, encoding: "utf8" }),
    /** Commits as a person would. With `from`, it starts the branch there. */
    commit(branch: string, files: Files, { message = "A person's change", from = branch } = {}) {
      load(commitOn(branch, message, `refs/heads/${from}^0`, files));
      return tip(branch);
    },
  };
}
