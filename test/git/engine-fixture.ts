import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import type { GitStore } from "../../src/ports/git-engine.ts";
import { startGitServer } from "../support/git-server.ts";
import { type Files, git, gitEnv, tempDir, tempRepository } from "../support/repository.ts";

export const author = { name: "Fixture", email: "fixture@example.invalid" };
export const token = "s3cret/t0ken";
export const credentials = { username: "bot", password: token };

/** One smart HTTP server for the test file, and one that wants `token`. `serve` puts a new repository behind both. */
export function useGitServers() {
  let root: string;
  let open: Awaited<ReturnType<typeof startGitServer>>;
  let locked: typeof open;
  let count = 0;
  beforeAll(async () => {
    root = realpathSync(mkdtempSync(join(tmpdir(), "everyline-")));
    [open, locked] = await Promise.all([startGitServer(root), startGitServer(root, { password: () => token })]);
  });
  afterAll(async () => {
    await Promise.all([open.close(), locked.close()]);
    rmSync(root, { recursive: true, force: true });
  });
  return function serve(lines: Record<string, Files>) {
    const name = `r${++count}.git`;
    const origin = tempRepository(lines, join(root, name));
    const requests = () => [...open.requests, ...locked.requests].filter(({ url }) => url.startsWith(`/${name}/`));
    return { ...origin, remote: { url: `${open.url}/${name}` }, lockedUrl: `${locked.url}/${name}`, requests };
  };
}

/** The repository behind a server of the current test's own, which does not speak protocol 2. */
export async function withoutProtocol2({ path }: { path: string }) {
  const server = await startGitServer(dirname(path), { protocol2: false });
  onTestFinished(async () => void (await server.close()));
  return { url: `${server.url}/${basename(path)}` };
}

/** A server on loopback for the current test. Gives its URL. */
export async function listen(handler: Parameters<typeof createServer>[1]) {
  const server = createServer(handler);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections()));
  return `http://127.0.0.1:${(server.address() as { port: number }).port}`;
}

/** Lengthens a branch by empty commits. */
export function addCommits(repository: string, branch: string, count: number) {
  const commit = (i: number) =>
    `commit refs/heads/${branch}\ncommitter F <f@example.invalid> ${1700000001 + i} +0000\ndata 0\n` +
    (i === 0 ? `from refs/heads/${branch}^0\n` : "");
  const input = Array.from({ length: count }, (_, i) => commit(i)).join("\n");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repository, env: gitEnv, input });
}

/** The tree that git itself records for the folder, worked out on a copy. */
export function addAll(folder: string) {
  const copy = join(tempDir(), "copy");
  cpSync(folder, copy, { recursive: true, verbatimSymlinks: true });
  git(copy, "read-tree", "HEAD");
  git(copy, "add", "--all");
  return git(copy, "write-tree");
}

/** Changes as `git diff --name-status` shows them. */
export async function changes(store: GitStore, from: string, to: string) {
  return (await store.compare(from, to)).map(
    ({ path, before, after }) => `${before ? (after ? "M" : "D") : "A"} ${path}`,
  );
}

/** A commit with its parent's tree. */
export async function commitOn(store: GitStore, parent: string, message = "Work\n") {
  return store.writeCommit({ tree: (await store.readCommit(parent)).tree, parents: [parent], message, author });
}

export function failure(call: Promise<unknown>) {
  return call.then(
    () => Promise.reject(new Error("It was expected to fail.")),
    (error) => error,
  );
}
