import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { localHost } from "everyline/node";
import { describe, expect, onTestFinished, test } from "vitest";
import { startGitServer } from "../support/git-server.ts";
import { tempDir, tempRepository } from "../support/repository.ts";

const query = { repository: "acme/widgets", head: "fix", base: "main" };
const text = (first: string, last = "9") => `${first}\n2\n3\n4\n5\n6\n7\n8\n${last}\n`;

/** An open pull request that changes the first line of a file. With `http`, the remote is behind a password. */
async function opened({ http = false, draft = false } = {}) {
  const origin = tempRepository({ main: { "a.txt": text("bug") } });
  const headCommit = origin.commit("fix", { "a.txt": text("fixed") }, { from: "main", message: "Fix\n\nTask: 7" });
  let remote = origin.path;
  if (http) {
    const server = await startGitServer(dirname(origin.path), { password: () => "open@sesame" });
    onTestFinished(server.close);
    origin.git("config", "uploadpack.allowFilter", "true");
    remote = `${server.url.replace("//", "//bot:open%40sesame@")}/origin.git`;
  }
  const dir = join(tempDir(), "pulls");
  const host = localHost({ dir, remotes: { "acme/widgets": remote } });
  const pull = await host.openPullRequest({ ...query, headCommit, title: "Fix it", body: "Why.", draft });
  const file = fileURLToPath(pull.url);
  const diff = () => readFileSync(file.replace(/md$/, "diff"), "utf8");
  const deleteHead = () => {
    origin.git("branch", "-D", "fix");
    origin.git("prune", "--expire=now");
  };
  return {
    origin,
    host,
    pull,
    headCommit,
    dir,
    remote,
    file,
    diff,
    deleteHead,
    find: () => host.findPullRequest(query),
  };
}

test("finds nothing without calling git or making its folder", async () => {
  const dir = join(tempDir(), "pulls");
  const host = localHost({ dir, remotes: { "acme/widgets": join(dir, "no-such-repository") } });
  expect(await host.findPullRequest(query)).toBeUndefined();
  expect(existsSync(dir)).toBe(false);
  await expect(host.remote("constructor")).rejects.toMatchObject({ code: "repository-not-found" });
  expect(() => localHost({ dir, remotes: { "acme/widgets": undefined } })).toThrow(/must be a path, a git URL/);
});

test.each([
  { remotes: {}, extra: true },
  { remotes: { a: { url: "a.git", extra: true } } },
  { remotes: { a: { url: "a.git", credentials: { username: "bot", password: "word", extra: true } } } },
])("refuses the unknown key in %j", (options) => {
  const refusal = { code: "invalid-options", message: expect.stringContaining("extra") };
  expect(() => localHost({ dir: "pulls", ...options })).toThrow(expect.objectContaining(refusal));
});

test("of several hosts that open the same pull request at once, exactly one wins", async () => {
  const { origin, headCommit } = await opened();
  const options = { dir: tempDir(), remotes: { "acme/widgets": origin.path } };
  const open = (title: string) => localHost(options).openPullRequest({ ...query, headCommit, title, body: "" });
  const winners = (await Promise.allSettled(["a", "b", "c"].map(open))).filter(({ status }) => status === "fulfilled");
  expect(winners).toHaveLength(1);
  expect(await localHost(options).findPullRequest(query)).toEqual(winners[0].value);
  expect(readdirSync(dirname(fileURLToPath(winners[0].value.url)))).toEqual(["1.diff", "1.md"]);
  await expect(localHost(options).openPullRequest({ ...query, head: "../gone", headCommit })).rejects.toThrow(
    "has no branch ../gone",
  );
});

test("a person's decision in the file stands, through an update and with the remote gone", async () => {
  const { origin, host, pull, file, find } = await opened();
  const edited = readFileSync(file, "utf8").replace("state: open", "State: Closed  # not needed\nclosedBy: me");
  writeFileSync(file, `\uFEFF${edited.replaceAll("\n", "\r\n")}`);
  renameSync(origin.path, `${origin.path}.gone`);
  expect(await find()).toEqual({ ...pull, state: "closed" });
  expect(await host.updatePullRequest(pull, { title: "New", body: "" })).toMatchObject({ state: "closed", body: "" });
  expect(readFileSync(file, "utf8")).toContain("closedBy: me\n");
});

describe.each([{ http: false }, { http: true }])("with http: $http", (transport) => {
  test("the diff shows only the head's work as both branches move, and a merge keeps both sides", async () => {
    const { origin, host, pull, diff, find } = await opened(transport);
    expect(diff()).toContain("-bug\n+fixed\n");
    const baseCommit = origin.commit("main", { "a.txt": text("bug", "moved") });
    const headCommit = origin.commit("fix", { "b.txt": "more\n" });
    expect(await find()).toMatchObject({ state: "open", headCommit });
    expect(diff()).toMatch(/\+fixed\n.*\+more\n/s);
    expect(diff()).not.toContain("moved");

    await host.mergePullRequest(pull, { headCommit, baseCommit });
    expect(origin.read("main", "a.txt")).toBe(text("fixed", "moved"));
    expect(origin.git("log", "-1", "--format=%P", "main")).toBe(`${baseCommit} ${headCommit}`);
  });

  test("a squash is merged, with the head's commits gone and its lines changed again", async () => {
    const { origin, headCommit, deleteHead, find } = await opened(transport);
    origin.commit("main", { "a.txt": text("fixed"), "CHANGELOG.md": "Fixed.\n" });
    origin.commit("main", { "a.txt": text("rewritten") });
    deleteHead();
    expect(await find()).toMatchObject({ state: "merged", headCommit });
  });

  test("a head that is deleted unmerged is closed, though the base changed the same file", async () => {
    const { origin, deleteHead, find } = await opened(transport);
    origin.commit("main", { "a.txt": text("another fix") });
    deleteHead();
    expect(await find()).toMatchObject({ state: "closed" });
  });
});

test("a password in a remote's URL reaches no file, URL or error", async () => {
  const { host, dir, remote, file } = await opened({ http: true });
  const { url, credentials } = await host.remote("acme/widgets");
  expect(credentials).toEqual({ username: "bot", password: "open@sesame" });
  const wrong = localHost({ dir, remotes: { "acme/widgets": remote.replace("open%40", "shut-") } });
  const error = await wrong.findPullRequest(query).catch((error) => error);
  expect(error.code).toBe("bad-credentials");
  expect([url, error.stack, readFileSync(file), readdirSync(dir, { recursive: true })].join()).not.toContain("sesame");
});

test("a merge with git is merged at the tip that went in, though the head has moved on", async () => {
  const { origin, headCommit, find } = await opened();
  origin.git("update-ref", "refs/heads/main", headCommit);
  origin.commit("fix", { "late.txt": "late\n" });
  expect(await find()).toMatchObject({ state: "merged", headCommit });
});

test("a rebase of several commits is merged only once all of them are in", async () => {
  const { origin, find } = await opened();
  const headCommit = origin.commit("fix", { "b.txt": "more\n" });
  await find();
  origin.commit("main", { "a.txt": text("fixed") });
  expect(await find()).toMatchObject({ state: "open" });
  origin.commit("main", { "b.txt": "more\n" });
  expect(await find()).toMatchObject({ state: "merged", headCommit });
});

test("a head that is reset to the base is closed, not merged", async () => {
  const { origin, find } = await opened();
  origin.git("update-ref", "refs/heads/fix", "main");
  expect(await find()).toMatchObject({ state: "closed" });
});

test("a squash keeps the head's messages, and merging again changes nothing", async () => {
  const { origin, host, pull, headCommit } = await opened();
  await host.mergePullRequest(pull, { headCommit, method: "squash" });
  expect(await host.mergePullRequest(pull, { headCommit })).toMatchObject({ state: "merged" });
  expect(origin.git("log", "--format=%s", "main")).toBe("Fix\nStart main\nRoot");
  expect(origin.git("log", "-1", "--format=%(trailers)", "main")).toBe("Task: 7");
});

test.each([
  ["Fix again\n\nEveryline-Task: 8", "Everyline-Task: 8"],
  ["Merge branch 'main' handling\n\nEveryline-Task: 8", "Everyline-Task: 8"],
  ["Catch up with main\n\nSigned-off-by: A <a@example.invalid>", "Task: 7"],
  ["Merge branch 'main' into fix", "Task: 7"],
])("a squash of a head that was redone over its base as %j ends in %j", async (message, trailer) => {
  const { origin, host, pull } = await opened();
  const identity = ["-c", "user.name=A", "-c", "user.email=a@example.invalid"];
  const headCommit = origin.git(...identity, "commit-tree", "fix^{tree}", "-p", "fix", "-p", "main", "-m", message);
  origin.git("update-ref", "refs/heads/fix", headCommit);
  await host.mergePullRequest(pull, { headCommit, method: "squash" });
  expect(origin.git("log", "-1", "--format=%(trailers)", "main")).toBe(trailer);
});

test("refuses to merge a draft, over a moved base, a conflict or the remote's will, and when closed", async () => {
  const { origin, host, pull, headCommit, file } = await opened({ draft: true });
  const refuses = async (reason: string, options = {}) => {
    const before = origin.tip("main");
    await expect(host.mergePullRequest(pull, { headCommit, ...options })).rejects.toMatchObject({
      code: "merge-refused",
      message: expect.stringContaining(reason),
    });
    expect(origin.tip("main")).toBe(before);
  };
  const edit = (from: string, to: string) => writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
  await refuses("draft");
  edit("draft: true", "draft: no");
  origin.git("config", "receive.hideRefs", "refs/heads/main");
  await refuses("Cannot merge fix into main");
  const baseCommit = origin.tip("main");
  origin.commit("main", { "a.txt": text("another fix") });
  await refuses("its base is at", { baseCommit });
  await refuses("conflicts in a.txt");
  edit("state: open", "state: closed");
  await refuses("closed");
});

test("finds a remote whatever the case of its repository's id, as settings do", async () => {
  const host = localHost({ dir: "pulls", remotes: { "Acme/Widgets": "/srv/widgets.git" } });
  expect(await host.remote("acme/WIDGETS")).toMatchObject({ url: "/srv/widgets.git" });
});
