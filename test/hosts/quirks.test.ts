// What the hosts' descriptions, and their users' reports, say that they do.
import { expect, test } from "vitest";
import { draft, elapsed, kinds, mock, outcome, PUSH, reply, useFakeClock } from "./mock.ts";

useFakeClock();

const until = (time: number, before: () => Response, after: object) => () => (elapsed() < time ? before() : after);

const unseenBranch = (time: number) =>
  mock("gitlab", {
    "GET /merge_requests": [],
    "GET /repository/branches/fix": { name: "fix", commit: { id: "a1" } },
    "GET /repository/branches/main": { name: "main", commit: { id: "b1" } },
    "POST /merge_requests": until(time, reply(400, {}, { source_branch: ["does not exist"] }), kinds.gitlab.pull),
  }).host;

test("a create waits for GitLab to notice a branch that was just pushed", async () => {
  expect(await outcome(unseenBranch(40_000).openPullRequest(draft))).toMatchObject({ id: "1" });
});

test("a branch that GitLab is very slow to notice is worth another attempt", async () => {
  expect(await outcome(unseenBranch(600_000).openPullRequest(draft))).toMatchObject({ retryable: true });
  expect(elapsed()).toBeLessThan(90_000);
});

test("a create that GitHub calls too quick is a rate limit", async () => {
  const errors = [{ resource: "Issue", code: "custom", message: "was submitted too quickly" }];
  const tooQuick = () => Response.json({ message: "Validation Failed", errors }, { status: 422 });
  const { host } = mock("github", { "GET /pulls": [], "POST /pulls": until(60_000, tooQuick, kinds.github.pull) });
  expect(await outcome(host.openPullRequest(draft))).toMatchObject({ id: "1" });
});

test.each([
  ["Pull Request is not mergeable", null, { state: "merged" }],
  ["Merge already in progress", true, { state: "merged" }],
  ["Pull Request is not mergeable", false, { code: "merge-refused" }],
])("GitHub's %j, with mergeable %s, ends in %j", async (message, mergeable, expected) => {
  const { host } = mock("github", {
    "GET /pulls/1": { ...kinds.github.pull, mergeable },
    "PUT /pulls/1/merge": until(1, reply(405, {}, message), { merged: true }),
  });
  expect(await outcome(host.mergePullRequest({ ...draft, id: "1" }, draft))).toMatchObject(expected);
});

test("once a label meets a rate limit, the rest are warnings without another request", async () => {
  const { host, sent } = mock("github", { "POST /pulls": kinds.github.pull }, reply(429, { "retry-after": "900" }));
  const opened = await outcome(host.openPullRequest({ ...draft, labels: ["a", "b"], reviewers: ["c"] }));
  expect(opened.warnings).toEqual(Array(3).fill(expect.stringContaining("429")));
  expect(sent).toHaveLength(2);
});

const role = (access_level: number) => ({ permissions: { project_access: { access_level }, group_access: null } });

test.each([
  ["github", { has_pull_requests: false }, 200, "permission-denied"],
  ["github", { permissions: { pull: true, push: false } }, 404, "permission-denied"],
  // An app's token has no account, and is shown as allowed nothing.
  ["github", { permissions: { pull: false, push: false } }, 404, undefined],
  ["gitlab", role(20), 404, "permission-denied"],
  ["gitlab", role(30), 404, undefined],
  // A role that comes through a shared group is not shown.
  ["gitlab", role(20), 200, undefined],
])("on %s, %j with git answering %i gives %s", async (kind, repository, status, code) => {
  const { host } = mock(kind, { GET: repository, [PUSH]: reply(status) });
  expect((await outcome(host.checkAccess(draft.repository)))?.code).toBe(code);
});

test.each([
  ["gitea", "Entwurf: A fix", "Entwurf: A fix"],
  ["gitlab", "[Draft] A fix", "A fix"],
])("on %s, a new body leaves the title %j as a person wrote it", async (kind, stored, title) => {
  const pull = { ...kinds[kind].pull, title: stored, draft: true };
  const { host } = mock(kind, {}, (_, json) => Object.assign(pull, json));
  const updated = await outcome(host.updatePullRequest({ ...draft, id: "1" }, { title, body: "New" }));
  expect([updated.body, pull.title]).toEqual(["New", stored]);
});

test("Gitea's 404 for pull requests that are turned off is not waited out", async () => {
  const ref = (name: string) => ({
    [`GET /git/refs/heads/${name}`]: { ref: `refs/heads/${name}`, object: { sha: "a1" } },
  });
  const { host } = mock("gitea", { GET: { has_pull_requests: false }, ...ref("fix"), ...ref("main") });
  const message = expect.stringContaining("turn on its pull requests");
  expect(await outcome(host.openPullRequest(draft))).toMatchObject({ retryable: false, message });
  expect(elapsed()).toBe(0);
});

test("on Gitea, a head's pull request is found however many have been closed since", async () => {
  const closed = (number: number, head: string, base: string) => ({
    ...{ ...kinds.gitea.pull, number, state: "closed" },
    ...{ head: { ...kinds.gitea.pull.head, ref: head }, base: { ref: base } },
  });
  const later = Array.from({ length: 5000 }, (_, i) => closed(5001 - i, `topic-${i}`, "main"));
  const branches = [...later.map(({ head }) => head.ref), "main", "v/1.x"];
  const { host, sent } = mock("gitea", {
    "GET /pulls": (query) =>
      query.get("state") === "open" ? [] : later.slice(query.get("page") * 50 - 50).slice(0, 50),
    "GET /git/refs/heads": branches.map((name) => ({ ref: `refs/heads/${name}` })),
    "GET /pulls/v%2F1.x/fix": closed(1, "fix", "v/1.x"),
  });
  const found = await host.listPullRequests({ repository: draft.repository, head: "fix" });
  expect(found).toMatchObject([{ id: "1", base: "v/1.x" }]);
  expect(sent.length).toBeLessThan(60);
});

test("Gitea's refusal of a token is answered with the scope that it lacks", async () => {
  const words =
    "token does not have at least one of required scope(s), required=[read:issue], token scope=write:repository";
  const { host } = mock("gitea", {}, reply(403, {}, words));
  await expect(host.listComments({ ...draft, id: "1" })).rejects.toThrow(/The token needs the read:issue scope\.$/);
});
