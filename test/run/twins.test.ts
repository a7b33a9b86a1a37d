import { createTask, executePlan, planRun, planSweep, taskStatus } from "everyline";
import { nativeGit } from "everyline/node";
import { scriptedAgent } from "everyline/testing";
import { expect, test } from "vitest";
import { githubStandIn } from "../hosts/stand-ins/github.ts";
import { gitlabStandIn } from "../hosts/stand-ins/gitlab.ts";
import { tempDir } from "../support/repository.ts";
import { aroundPush, buggy, everywhere, fix, fixIn, noAgent, project, results, workBranch, write } from "./fixture.ts";
import { creatingTogether } from "./together.ts";

const git = () => nativeGit({ dir: tempDir() });

test.each([
  ["GitHub", githubStandIn],
  ["GitLab", gitlabStandIn],
])("on %s, two runs whose creates are both accepted agree on the oldest", async (_, standIn) => {
  const { site, host } = await standIn();
  site.isOpen = () => false;
  const settings = [{ id: site.repository, defaultBranch: "main" }];
  const plan = planRun(
    createTask({ id: "t", title: "Fix", spec: "Fix.", repository: site.repository }, settings),
    settings,
  );
  const agent = scriptedAgent({ implement: everywhere(write({ NOTE: "x" })) });
  const run = (host) => executePlan(plan, { host, git: git(), agent });

  const racing = creatingTogether(host, 2);
  const reports = [...(await Promise.all([run(racing), run(racing)])), await run(host)];
  expect(site.pulls.map(({ state }) => state)).toEqual(["open", "closed"]);
  for (const { targets } of reports) expect(targets).toMatchObject([{ status: "opened", pullRequest: { id: "1" } }]);
});

test("a repeat closes a twin that a crash left, and the closed twin hides neither the open one nor its merge", async () => {
  const { run, host, plan } = project({ "2.x": buggy });
  await run(fix);
  const [oldest] = host.pullRequests;
  host.pullRequests.push(
    { ...oldest, id: "2", url: "memory://2" },
    { ...oldest, id: "3", url: "memory://3", body: "Mine" },
  );
  const status = async () => (await taskStatus(plan(), { host, git: git() }))[0];
  const states = () => host.pullRequests.map(({ state }) => state);
  expect([(await status()).pullRequest.id, states()]).toEqual(["1", ["open", "open", "open"]]);

  const closePullRequest = () => Promise.reject(new Error("Forbidden"));
  const [warned] = (await run(noAgent, { host: { ...host, closePullRequest } })).targets;
  expect(warned).toMatchObject({ status: "opened", warnings: [expect.stringContaining("memory://2 is a twin")] });

  expect((await run(noAgent)).targets).toMatchObject([{ status: "opened", pullRequest: { id: "1" } }]);
  // The third is a person's.
  expect(states()).toEqual(["open", "closed", "open"]);
  host.pullRequests.pop();
  expect(results(await run(noAgent))).toEqual({ "2.x": "opened" });
  host.edit(oldest, { state: "merged" });
  expect(await status()).toMatchObject({ status: "merged", pullRequest: { id: "1" } });
});

test("a pull request whose base a person has changed gets no second one, and the report says so", async () => {
  const { run, host, plan, pull, origin } = project({ "2.x": buggy });
  await run(fix);
  const [opened, tip] = [pull("2.x"), origin.tip(workBranch("2.x"))];
  for (const state of ["open", "closed", "merged"]) {
    host.edit(opened, { base: "main", state });
    const [target] = (await run(noAgent, { task: { feedback: { "2.x": "More." } } })).targets;
    const message = expect.stringContaining(`changed the base of ${opened.url} from 2.x to main`);
    expect(target).toMatchObject({ error: { code: "base-changed", message }, pullRequest: { base: "main", state } });
    const statuses = await taskStatus(plan(), { host, git: git() });
    expect(statuses).toMatchObject([{ status: "base-changed", needsAgent: false, tip }]);
    expect(planSweep(statuses)).toMatchObject([{ action: "keep" }]);
  }
  host.edit(opened, { base: "2.x", state: "open" });
  expect([results(await run(noAgent)), host.pullRequests.length]).toEqual([{ "2.x": "opened" }, 1]);
});

test("a base that is changed during a revision stops its push, or else its claim", async () => {
  const { run, host, pull, origin } = project({ "2.x": buggy });
  await run(fix);
  const [opened, tip] = [pull("2.x"), origin.tip(workBranch("2.x"))];
  const move = () => host.edit(opened, { base: "main" });
  const task = { feedback: { "2.x": "More." } };
  expect(results(await run(everywhere(write({ NOTE: "x" }), move), { task }))).toEqual({ "2.x": "base-changed" });
  expect(origin.tip(workBranch("2.x"))).toBe(tip);

  host.edit(opened, { base: "2.x" });
  const late = aroundPush((_, push) => push().finally(move));
  expect(results(await run(everywhere(write({ NOTE: "x" })), { task, git: late }))).toEqual({ "2.x": "base-changed" });
});

test("a person's own pull request from the work branch to another line is not a changed base", async () => {
  const { run, host, plan } = project({ "2.x": buggy });
  const { repository, workBranch: head } = plan().targets[0];
  await host.openPullRequest({ repository, head, base: "main", headCommit: "", title: "Also here", body: "" });
  expect(results(await run(everywhere(fixIn)))).toEqual({ "2.x": "opened" });
});
