import { createTask, executePlan, planRun } from "everyline";
import { nativeGit } from "everyline/node";
import { scriptedAgent } from "everyline/testing";
import { expect, test } from "vitest";
import { everywhere, write } from "../run/fixture.ts";
import { tempDir } from "../support/repository.ts";
import { draftFor, sharedBehaviour } from "./stand-ins/behaviour.ts";
import { sharedFollowUp } from "./stand-ins/follow-up.ts";
import { gitlabStandIn } from "./stand-ins/gitlab.ts";

sharedBehaviour(gitlabStandIn);
sharedFollowUp(gitlabStandIn);

test("a draft's prefix fits beside the longest title, and the longest body fits in any script", async () => {
  const { site, host } = await gitlabStandIn();
  const text = { title: "x".repeat(host.limits.title), body: "語".repeat(host.limits.body) };
  expect(await host.openPullRequest(draftFor(site, { ...text, draft: true }))).toMatchObject(text);
  expect(site.pulls[0].title).toBe(`Draft: ${text.title}`);
});

test("an update follows what a person did to the draft state since it was read", async () => {
  const { site, host } = await gitlabStandIn();
  const opened = await host.openPullRequest(draftFor(site, { draft: true }));
  site.pulls[0].title = "A fix";
  expect(await host.updatePullRequest(opened, { title: "Ready", body: "" })).toMatchObject({ draft: false });
  site.pulls[0].title = "[Draft] Ready";
  expect(await host.findPullRequest(opened)).toMatchObject({ title: "Ready", draft: true });
});

test.each([true, false])("a title that starts like a draft's comes back whole, with draft %s", async (draft) => {
  const { site, host } = await gitlabStandIn();
  const wanted = { title: "[draft] Follow the draft standard", draft };
  expect(await host.openPullRequest(draftFor(site, wanted))).toMatchObject(wanted);
});

test("a second reviewer that the plan silently drops is a warning", async () => {
  const { site, host } = await gitlabStandIn();
  site.paid = false;
  const opened = await host.openPullRequest(draftFor(site, { reviewers: site.members, assignees: site.members }));
  const warnings = ["reviewer", "assignee"].map((role) => expect.stringMatching(`reviewer-b.*keeps only one ${role}`));
  expect(opened).toMatchObject({ reviewers: ["reviewer-a"], assignees: ["reviewer-a"], warnings });
});

test("a merge waits while GitLab is still checking", async () => {
  const { site, host } = await gitlabStandIn();
  const opened = await host.openPullRequest(draftFor(site));
  site.intercept = ({ path }, proceed) => {
    const refusedBefore = site.exchanges.some(({ reply }) => reply?.[0] === 405);
    if (path.endsWith("/merge")) return refusedBefore ? proceed() : [405, { message: "405 Method Not Allowed" }];
    return [200, { ...(proceed()[1] as object), detailed_merge_status: "checking" }];
  };
  expect(await host.mergePullRequest(opened, opened)).toMatchObject({ state: "merged" });
});

test("a token that can push but not use the API is told beforehand, and an OAuth token passes", async () => {
  const { site, host } = await gitlabStandIn();
  const scopes = ["read_api", "write_repository"];
  site.intercept = ({ path }, proceed) => (path.endsWith("/self") ? [200, { scopes }] : proceed());
  await expect(host.checkAccess(site.repository)).rejects.toThrow("needs the api scope");
  site.intercept = ({ path }, proceed) => (path.endsWith("/self") ? [400, { message: "400 Bad request" }] : proceed());
  await expect(host.checkAccess(site.repository)).resolves.toBeUndefined();
});

test("where the project overrules a squash, only a single commit is merged", async () => {
  const { site, host } = await gitlabStandIn();
  site.settings.squash_option = "never";
  const [single, base] = [site.origin.tip("fix"), site.origin.tip("main")];
  const opened = await host.openPullRequest(draftFor(site));
  const headCommit = site.origin.commit("fix", { "b.txt": "a second attempt" });
  const refusal = { code: "merge-refused", message: expect.stringContaining("Squash commits when merging") };
  await expect(host.mergePullRequest(opened, { headCommit, method: "squash" })).rejects.toMatchObject(refusal);
  expect(site.origin.tip("main")).toBe(base);
  site.origin.git("update-ref", "refs/heads/fix", single);
  expect(await host.mergePullRequest(opened, { headCommit: single, method: "squash" })).toHaveProperty(
    "state",
    "merged",
  );
});

test("after a fast-forward, the head is what landed", async () => {
  const { site, host } = await gitlabStandIn();
  site.settings.merge_method = "ff";
  const { sha } = site.add({ state: "merged", sha: "a".repeat(40) });
  expect(await host.getPullRequest({ repository: site.repository, id: "1" })).toHaveProperty("mergeCommit", sha);
});

test("gives requests for changes, and neither GitLab's own notes nor internal ones", async () => {
  const { site, host } = await gitlabStandIn();
  const pull = site.add({
    reviews: ["requested_changes", "approved"].map((state, i) => ({ author: site.members[i], state })),
  });
  for (const hidden of [{ system: true }, { internal: true }, { internal: true, path: "a", line: 1 }])
    site.note(pull, hidden);
  const which = { repository: site.repository, id: "1" };
  expect(await host.listComments(which)).toEqual([]);
  expect(await host.listReviewComments(which)).toEqual([{ id: "review-2", author: "reviewer-a", body: "" }]);
});

test("gives the jobs that ran in a fork, with their logs", async () => {
  const { site, host } = await gitlabStandIn();
  const [{ repository }, commit] = [site, "a1"];
  site.run({ commit, name: "lint", state: "failed", allowFailure: true });
  site.run({ commit, name: "build", state: "running" });
  site.run({ commit, name: "test", state: "failed", log: "1 !== 2", inFork: true });
  const checks = await host.listChecks({ repository, commit, fork: "bot/widgets" });
  expect(checks.map(({ state }) => state)).toEqual(["skipped", "pending", "failed"]);
  const outputs = await Promise.all(checks.map(({ id }) => host.readCheckOutput({ repository, id })));
  expect(outputs).toEqual([undefined, undefined, "1 !== 2"]);
});

test("a protected pattern crosses slashes, and the most permissive rule counts", async () => {
  const { site, host } = await gitlabStandIn();
  const rule = (name: string, grant: object) => ({ name, push_access_levels: [{ access_level: 40, ...grant }] });
  const blocker = async (...rules: object[]) => {
    site.settings.protected_branches = rules;
    return (await host.branchRules({ repository: site.repository, branch: "everyline/fix/17-0-stable" })).protectedBy;
  };
  const stable = rule("*-stable", {});
  expect(await blocker(stable)).toBe("*-stable");
  expect(await blocker(rule("*.stable", {}), rule("17-0-stable", {}))).toBeUndefined();
  for (const grant of [{ access_level: 30 }, { user_id: 1 }, { group_id: 9 }]) {
    expect(await blocker(stable, rule("everyline/*", grant))).toBeUndefined();
  }
  for (const grant of [{ access_level: 0 }, { user_id: 2 }]) expect(await blocker(rule("*", grant))).toBe("*");
  site.roles.bot = 40;
  expect(await blocker(stable)).toBeUndefined();
});

test("gives the push rules, where the tier has them", async () => {
  const { site, host } = await gitlabStandIn();
  const rules = () => host.branchRules({ repository: site.repository, branch: "fix" });
  site.settings.push_rule = {
    reject_unsigned_commits: true,
    commit_committer_check: true,
    author_email_regex: "@acme$",
    branch_name_regex: "",
  };
  const patterns = ["author-email", "committer-email"].map((subject) => ({ subject, regex: "@acme$" }));
  expect(await rules()).toEqual({ signatures: true, ownCommitter: true, patterns });
  expect(await host.currentUser(site.repository)).toEqual({ login: "bot", name: "Bot", email: "bot@example.invalid" });
  site.paid = false;
  expect(await rules()).toEqual({});
});

test("a rule for messages is held against each line, and one for a sign-off is seen beforehand", async () => {
  const { site, host } = await gitlabStandIn();
  const repositories = [{ id: site.repository, defaultBranch: "main" }];
  const input = { id: "fix-1", repository: site.repository, title: "fix: mend a", spec: "Fix it." };
  const plan = planRun(createTask({ ...input, targets: [{ branch: "main" }] }, repositories), repositories);
  const agent = scriptedAgent({ implement: everywhere(write({ "a.txt": "mended" })) });
  const run = (rule: object, more = {}) => {
    site.settings.push_rule = rule;
    return executePlan(plan, { host, agent, git: nativeGit({ dir: tempDir() }), ...more });
  };
  await expect(run({ commit_message_negative_regex: "^Everyline-" })).rejects.toThrow("does not match");
  await expect(run({ reject_non_dco_commits: true })).rejects.toThrow("Signed-off-by");
  expect(agent.turns).toEqual([]);
  const { targets } = await run({ commit_message_regex: "^(feat|fix): .+$" }, { dryRun: true });
  expect(targets).toMatchObject([{ status: "ready" }]);
});

test("gives the jobs of a merged-results pipeline, unless it ran for an earlier commit", async () => {
  const { site, host } = await gitlabStandIn();
  const { repository, origin } = site;
  const trialMerge = origin.git("commit-tree", "fix^{tree}", "-m", "Merge", "-p", "main", "-p", "fix");
  site.add({ trialMerge });
  site.run({ commit: trialMerge, name: "test", state: "failed" });
  const checks = () => host.listChecks({ repository, commit: origin.tip("fix") });
  expect(await checks()).toMatchObject([{ name: "test", state: "failed" }]);
  origin.commit("fix", { "b.txt": "mended" });
  expect(await checks()).toEqual([]);
});
